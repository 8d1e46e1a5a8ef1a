"""A model y = f + ε, with Gaussian noise, gives y a Gaussian law around f."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.documents.forms import is_zero
from derivations.documents.judging.definitions import Definitions
from derivations.documents.judging.notes import Note
from derivations.latex import Fact, Random, to_source
from derivations.latex import syntax as s
from derivations.latex.symbols.chance import calls_in, may_be_probability
from derivations.latex.symbols.laws import written_law


def laws_of_models(definitions: Definitions) -> Iterator[Note]:
    """The law of each y that a step has only as the event of conditional probabilities."""
    link, symbols = definitions.link, definitions.symbols
    calls = [call for call in calls_in(link.chain) if may_be_probability(call)]
    for event in dict.fromkeys(call.events[0] for call in calls if len(call.events) == 1):
        own = [call for call in calls if event in call.events]
        name = symbols.name_of(event)
        if not name or not all(call.conditions and len(call.events) == 1 for call in own):
            continue
        for model in definitions.candidates(name)[:1]:
            known = [symbols.names(s.Listing(event.span, c.conditions, ())) for c in own]
            if model.naming.left == event and (law := _law(definitions, model, known)):
                notes = symbols.usual(rf"{to_source(event)} \sim {law}", link)
                yield from (replace(n, line=model.line) for n in notes if isinstance(n.said, Fact))


def _law(definitions: Definitions, model: Note, known: list[frozenset[str]]) -> str | None:
    """It holds given the inputs and the parameters, and no others."""
    symbols, place = definitions.symbols, definitions.link.number
    match model.naming.body:
        case s.Terms(terms=(*terms, s.Signed(sign="+", body=noise))) if name := symbols.name_of(
            noise
        ):
            mean = s.Terms(noise.span, tuple(terms)) if terms[1:] else terms[0]
        case _:
            return None
    draws = (note.relation for note in symbols.facts.at(name, place))
    laws = (
        written_law(d.sides[1]) for d in draws if d.signs[0].kind == "sim" and d.sides[0] == noise
    )
    law, parameters = next(laws, None) or (None, ())
    if not (law and law.name == "normal" and is_zero(parameters[0])) or name in symbols.names(mean):
        return None
    inputs = symbols.names(mean) | symbols.names(parameters[1])
    drawn = {
        each
        for each in inputs
        if any(type(k.said) is Random for k in symbols.kinds.at(each, place))
    }
    if not all(drawn <= given <= inputs | symbols.counters for given in known):
        return None
    return rf"\mathcal{{N}}({to_source(mean)}, {to_source(parameters[1])})"
