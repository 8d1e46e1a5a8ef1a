"""What a page is made of. Every output format walks these few kinds of block."""

from dataclasses import dataclass

from derivations.steps.formula import Formula
from derivations.terms.notations import TO_LATEX
from derivations.verdicts import Result, Verdict

SIGNS = {sign: TO_LATEX.get(sign, sign) for sign in "=≈≠<>≤≥≺≻⪯⪰⇒"}  # plain text: LaTeX


@dataclass(frozen=True)
class Step:
    """`left sign right` by `rule`, with the verdict on it. The sign is a key of `SIGNS`.

    The sides of an implication are statements. Only a deliberate mistake expects no proof.
    """

    left: Formula
    sign: str
    right: Formula
    rule: str
    result: Result
    expected: Verdict = Verdict.PROVED

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Prose:
    """A paragraph of plain words and inline formulas."""

    parts: tuple[str | Formula, ...]


@dataclass(frozen=True)
class Display:
    """Statements that stand on lines of their own and need no proof here, such as definitions."""

    formulas: tuple[Formula, ...]


@dataclass(frozen=True)
class Chain:
    """Steps that each begin where the one before ends."""

    steps: tuple[Step, ...]


Block = Heading | Prose | Display | Chain
