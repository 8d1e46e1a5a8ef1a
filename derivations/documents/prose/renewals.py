"""Phrases that introduce a symbol anew, and so end what was said of an earlier one of its name."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum

from derivations.latex import syntax as s


class Renewal(Enum):
    ANY = "it ends the definitions and conditions of all earlier sentences"
    NEW = "it ends those of earlier sections and examples"
    DENIED = "it ends the conditions of all earlier sentences"


_SYMBOLS = r"(⟦\d+⟧(?:\s*(?:,? ?and|[,，、和与及])?\s*⟦\d+⟧){0,12})"
_LET = r"(?:\b(?:[Ll]et|[Ss]uppose|[Aa]ssume)(?: that)? )"
_PHRASES = [
    (re.compile(phrase), renewal)
    for phrase, renewal in [
        (rf"{_LET}{_SYMBOLS} (?:be|is|are) (?:any|(?:an? )?(?:arbitrary|general))\b", Renewal.ANY),
        (rf"设\s*{_SYMBOLS}\s*[是为]任[意一]", Renewal.ANY),
        (rf"\b[Ll]et {_SYMBOLS} be (?:an?|two|some)\b", Renewal.NEW),
        (rf"设\s*{_SYMBOLS}\s*[是为][一两]个", Renewal.NEW),
        (r"\b(?:[Ff]or|[Gg]iven) (?:any|all|every|(?:an )?arbitrary)"
         rf"(?: (?!of |in |on |with )[a-z-]+){{0,2}} {_SYMBOLS}", Renewal.NEW),
        (rf"任意的?[一-鿿]{{0,3}}\s*{_SYMBOLS}", Renewal.NEW),
        (rf"{_SYMBOLS} (?:is|are) (?:not|no longer)(?: necessarily)?"
         r" (?:symmetric|orthogonal|diagonal|invertible|convex|positive)", Renewal.DENIED),
        (rf"{_SYMBOLS}\s*不(?:一定|再)?是?(?:对称|正交|可逆|正定)", Renewal.DENIED),
    ]
]  # fmt: skip
# Before a range, as in "let x ∈ ℝⁿ" or "for t = 1, …, T". "Let X ∈ ℝⁿ be the …" may only recall it.
_DECLARES = re.compile(
    rf"(?:\b(?P<let>[Ll]et) |\b[Ff]or |设\s*){_SYMBOLS}(?![^.]{{0,12}}(?:the |⟦|[是为表]))"
)


def renewals(sentence: str, formulas: Sequence[s.Chain]) -> Iterator[tuple[int, Renewal]]:
    """The formulas of a masked sentence whose symbols are new.

    >>> list(renewals("Let ⟦0⟧ be any matrix", []))
    [(0, <Renewal.ANY: 'it ends the definitions and conditions of all earlier sentences'>)]
    """
    for found in _DECLARES.finditer(sentence) if formulas else ():
        for number in map(int, re.findall(r"\d+", found[2])):
            kinds = [sign.kind for sign in formulas[number].signs]
            if kinds in (["in"], ["to"]) or (kinds == ["sim"] and found["let"]):
                yield number, Renewal.NEW
    for phrase, renewal in _PHRASES:
        for found in phrase.finditer(sentence):
            yield from ((int(number), renewal) for number in re.findall(r"\d+", found[1]))
