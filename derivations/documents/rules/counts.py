"""How far an expression counts each of its indexed things, by a sum or by a run with dots."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from derivations.documents.rules.binders import Binder
from derivations.documents.rules.glyphs import indices_in
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import is_mark


class Count(NamedTuple):
    """The letter `thing` has indices up to the letter `last`."""

    thing: str
    last: str
    is_listed: bool


def summed(binders: Iterable[Binder]) -> Iterator[Count]:
    for binder in binders:
        if binder.letter and isinstance(high := binder.high, s.Letter):
            for thing in things_with(binder.letter, *binder.body):
                yield Count(thing, high.text, is_listed=False)


def listed(nodes: Iterable[s.Syntax]) -> Iterator[Count]:
    """The last dots of each run count, as x_1, …, x_k, …, x_n goes on after x_k."""
    for node in nodes:
        if isinstance(node, (s.Terms, s.Listing)):
            items = (part.body if isinstance(part, s.Signed) else part for part in s.parts(node))
            ends = [last for dots, last in pairwise(items) if is_mark(dots, r"\dots")]
            if ends and len(indices := indices_in(ends[-1])) == 1:
                (last,) = indices
                yield from (Count(x, last, is_listed=True) for x in things_with(last, ends[-1]))


def things_with(index: str, *nodes: s.Syntax) -> list[str]:
    """The letters that have this index and no other."""
    scripts = (part for node in nodes for part in s.walk(node) if isinstance(part, s.Script))
    bases = (script.base for script in scripts if _index(script) == index)
    return sorted({base.text for base in bases if isinstance(base, s.Letter)})


def _index(script: s.Script) -> str | None:
    raised = script.sup.body if isinstance(script.sup, s.Bracket) else None
    index = None if raised and script.sub else raised or script.sub
    return index.text if isinstance(index, s.Letter) else None
