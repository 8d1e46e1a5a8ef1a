"""The definitions that every reader supplies, unless the text gives its own: x̄ is the mean.

Each is written in the text's own way of summing over its data, taken from the nearest such sum.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derivations import latex
from derivations.documents.prose import properties
from derivations.documents.prose.counts import counts
from derivations.documents.prose.cues import Stance
from derivations.documents.prose.narrative import Line
from derivations.latex import syntax as s
from derivations.latex.symbols.given import members_of

MEAN = r"\frac{{1}}{{{size}}} {sign} {x}{place}"
COVARIANCE = (
    r"\frac{{1}}{{{size} - 1}} {sign} ({x}{place} - \bar{{{x}}}) ({y}{place} - \bar{{{y}}})"
)


class _Sample(NamedTuple):
    r"""A sum over data on some line: its `\sum_{i=1}^n`, its n, and the `_i` or `^{(i)}` of x."""

    line: int
    sign: str
    size: str
    place: str


_USUAL = _Sample(0, r"\sum_{i=1}^n", "n", "_i")


class _Statistic(NamedTuple):
    """A symbol, the formula that it stands for, and the letters that it is about."""

    symbol: s.Syntax
    formula: str
    x: s.Letter
    y: s.Letter


class Conventions:
    def __init__(self) -> None:
        self._samples: dict[s.Letter, list[_Sample]] = defaultdict(list)
        self._counts: dict[str | None, str] = {}
        self._statistics: dict[str | None, _Statistic] = {}

    def observe(self, lines: Sequence[Line], name_of: Callable[[s.Syntax], str | None]) -> None:
        self._counts = {name_of(symbol): text for symbol, text in counts(lines)}
        for line in lines:
            parts = list(s.walk(line.chain))
            for letter, sample in _samples(line.number, parts):
                self._samples[letter].append(sample)
            for statistic in _statistics(line, parts):
                self._statistics.setdefault(name_of(statistic.symbol), statistic)

    def __contains__(self, name: str) -> bool:
        return name in self._statistics

    def definition(self, name: str, line: Line) -> str | None:
        """The LaTeX that defines a name, as a reader of the line would take it."""
        if name not in self._statistics:
            return self._counts.get(name)
        symbol, formula, x, y = self._statistics[name]
        if not (samples := self._samples.get(x) or [_USUAL] * (Stance.MEAN in line.stances)):
            return None
        at = bisect_left(samples, line.number, key=lambda sample: sample.line)
        sample = min(
            samples[max(0, at - 1) : at + 1], key=lambda near: abs(near.line - line.number)
        )
        body = formula.format(x=latex.to_source(x), y=latex.to_source(y), **sample._asdict())
        return f"{latex.to_source(symbol)} = {body}"


def _statistics(line: Line, parts: list[s.Syntax]) -> Iterator[_Statistic]:
    for part in parts:
        if isinstance(part, s.Letter) and part.accents == ("bar",):
            letter = s.Letter(part.span, part.text, part.font)
            yield _Statistic(part, MEAN, letter, letter)
    for trait in line.traits:
        match members_of(trait.others[0]) if trait.says == properties.SAMPLE_MEAN else ():
            case [s.Script(base=s.Letter() as letter)] if isinstance(line.subjects[0], s.Letter):
                yield _Statistic(line.subjects[0], MEAN, letter, letter)
    if any(trait.says == properties.SAMPLE_COVARIANCE for trait in line.traits):
        for subject in line.subjects:
            match subject:
                case s.Script(sub=s.Letter() as x, sup=s.Number(digits="2")):
                    yield _Statistic(subject, COVARIANCE, x, x)
                case s.Script(sub=s.Product(factors=(s.Letter() as x, s.Letter() as y)), sup=None):
                    yield _Statistic(subject, COVARIANCE, x, y)


def _samples(line: int, parts: list[s.Syntax]) -> Iterator[tuple[s.Letter, _Sample]]:
    """The letters that are summed over, from 1 to a size."""
    sums: dict[s.Syntax | None, tuple[str, str, str]] = {}
    for part in parts:
        match part:
            case s.Script(
                base=s.Mark(text=r"\sum"),
                sub=s.Chain(sides=(s.Letter() as index, s.Number(digits="1"))),
                sup=s.Letter() as size,
            ):
                sums[index] = latex.to_source(part), latex.to_source(size), latex.to_source(index)
            case s.Script(base=s.Letter() as letter, sub=sub) if sub in sums:
                sign, count, name = sums[sub]
                yield letter, _Sample(line, sign, count, f"_{{{name}}}")
            case s.Script(base=s.Letter() as letter, sub=None, sup=s.Bracket(body=sup)) if (
                sup in sums
            ):
                sign, count, name = sums[sup]
                yield letter, _Sample(line, sign, count, f"^{{({name})}}")
