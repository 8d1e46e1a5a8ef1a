"""The probabilities that an example has given as numbers, from which it works out another."""

from derivations.documents import forms
from derivations.documents.judging.notes import Note
from derivations.documents.judging.resolving import VALUE, Symbols
from derivations.documents.links import Link
from derivations.documents.prose.cues import Tone
from derivations.latex import Fact
from derivations.latex import syntax as s
from derivations.latex.symbols.chance import sole_probability

MAX_VALUES = 8


def values_before(symbols: Symbols, link: Link) -> tuple[Note, ...]:
    """Newest first. A probability that has two values shows where the last example ended."""
    line, subject = link.line, link.left.node
    is_result = line.formula.display or line.tone is Tone.CONCLUDES
    if not is_result or line.tone.is_stipulated or not _is_value(link.chain):
        return ()
    found: dict[s.Syntax, Note] = {}
    for each in reversed(symbols.links[max(0, link.number - 4 * MAX_VALUES) : link.number]):
        if each.line.passage != line.passage or line.time - each.line.time > VALUE:
            break
        if each.next or each.line.is_doubted or not _is_value(each.whole):
            continue
        if (left := each.whole.sides[0]) in (subject, *found) or len(found) == MAX_VALUES:
            break
        found[left] = Note.at(link, Fact(each.whole), symbols.names(each.whole), each)
    return tuple(found.values())


def _is_value(chain: s.Chain) -> bool:
    """Whether it reads P(A | B) = 0.3."""
    left, right = chain.sides
    return bool(sole_probability(left)) and chain.signs[0].kind == "=" and not forms.letters(right)
