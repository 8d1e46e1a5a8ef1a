"""The builder with which `derive` and the catalog write a page, deciding each step as it comes."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from derivations import terms as t
from derivations.latex import read_given, read_term
from derivations.steps.blocks import SIGNS, Block, Chain, Display, Heading, Prose, Step
from derivations.steps.calculus.rewriting import Line
from derivations.steps.derivation import Derivation
from derivations.steps.formula import Formula, Source
from derivations.steps.model import Model
from derivations.terms import Claim, Node, Prop, ShapeError, Term
from derivations.verdicts import Result, Verdict, decide_readings, is_provable
from derivations.verdicts.sympy_claims import as_node, read_sympy_claim

RELATIONS: dict[str, t.Sign] = {
    "=": "=", "≈": "~=", "≠": "!=", "<": "<", ">": ">", "≤": "<=", "≥": ">=",
}  # fmt: skip


@dataclass
class Page:
    """A derivation in the making. Any formula may be LaTeX, SymPy or a term.

    For the sides of a step, `wider` gives settings of which the page's own is a special case. The
    step is tried in those first.

    >>> page = Page("A square")
    >>> page.let("s = a + b")
    >>> page.chain("s^2", ("(a + b)^2", "by definition"), ("a^2 + 2ab + b^2", "multiply out"))
    >>> [str(step.verdict) for step in page.finish().steps]
    ['proved', 'proved']
    """

    title: str
    spellings: Mapping[str, str] = field(default_factory=dict)
    given: list[Source] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    model: Model | None = None
    wider: Callable[[Source, Source], Iterable[list[Source]]] | None = None

    def heading(self, title: str) -> None:
        self.blocks.append(Heading(title))

    def say(self, *parts: Source) -> None:
        """A paragraph. A string is words, with any LaTeX between dollar signs."""
        self.blocks.append(self.prose(*parts))

    def prose(self, *parts: Source) -> Prose:
        pieces: list[str | Formula] = []
        for part in parts:
            if isinstance(part, str):
                cut = enumerate(re.split(r"\$([^$]+)\$", part))
                pieces += [self.formula(text) if place % 2 else text for place, text in cut if text]
            else:
                pieces.append(self.formula(part))
        return Prose(tuple(pieces))

    def show(self, *formulas: Source) -> None:
        self.blocks.append(Display(tuple(map(self.formula, formulas))))

    def assume(self, *given: Source) -> None:
        """Shapes, facts and definitions that hold from here on."""
        self.given += given

    def let(self, *given: Source) -> None:
        """Show and assume."""
        self.show(*given)
        self.assume(*given)

    def chain(
        self,
        start: Source,
        *rows: tuple[Source, ...],
        using: Sequence[Source] = (),
        expect: Verdict = Verdict.PROVED,
    ) -> None:
        """Rows of `(side, rule)`, or `(sign, side, rule)` with a sign other than "=".

        `using` are hypotheses for these rows alone. `expect` is the verdict on the last row.
        """
        steps = []
        for *sign, side, rule in rows:
            steps.append(self.step(start, sign[0] if sign else "=", side, rule, using))
            start = side
        steps[-1] = replace(steps[-1], expected=expect)
        self.blocks.append(Chain(tuple(steps)))

    def deduce(
        self,
        premises: Source | list[Source],
        *rows: tuple[Source, str],
        using: Sequence[Source] = (),
        expect: Verdict = Verdict.PROVED,
    ) -> None:
        """Rows of `(statement, rule)`, each of which follows from the one before."""
        premise = self._all_of(premises) if isinstance(premises, list) else premises
        self.chain(premise, *(("⇒", *row) for row in rows), using=using, expect=expect)

    def work(self, start: Term, lines: Sequence[Line], closing: Iterable[Line] = ()) -> Term:
        """A chain from lines that a machine proposes, and the term at which it ends.

        A line that says nothing new is left out. So is one that finds no proof, unless it is the
        last of `lines`, which the `closing` ones only improve on.
        """
        steps: list[Step] = []
        skipped: list[str] = []
        for line in (*lines, *closing):
            if t.to_latex(line.term) == t.to_latex(start):
                continue
            step = self.step(start, "=", line.term, ", ".join(dict.fromkeys([*skipped, line.rule])))
            if step.verdict == Verdict.PROVED or (lines and line.term == lines[-1].term):
                if step.verdict.is_alarm:
                    raise t.DerivationsError(
                        f"no right derivation was found: {step.result.message}"
                    )
                steps.append(step)
                start, skipped = line.term, []
            else:
                skipped.append(line.rule)
        if steps:
            self.blocks.append(Chain(tuple(steps)))
        return start

    def step(
        self, left: Source, sign: str, right: Source, rule: str, using: Sequence[Source] = ()
    ) -> Step:
        """A decided step that is not yet on the page."""
        for given in self.wider(left, right) if self.wider else ():
            step = replace(self, given=given, wider=None).step(left, sign, right, rule, using)
            if step.verdict == Verdict.PROVED:
                return step
        try:
            statement = self._statement(left, sign, right, using)
            sides = [side for side in (left, right, *using) if not isinstance(side, str)]
            result = decide_readings(read_sympy_claim(statement, self.given, sides))
        except ShapeError as error:
            result = Result(Verdict.ILL_FORMED, str(error))
        read = _sides(result.claim.statement, sign) if result.claim else (None, None)
        first, second = (self.formula(*side) for side in zip((left, right), read, strict=True))
        return Step(first, sign, second, rule, result)

    def restate(self, left: Source, right: Source) -> None:
        """The two ends of a longer chain."""
        self.chain(left, (right, ""))

    def proves(self, statement: Prop) -> bool:
        return is_provable(self.claim(statement))

    def claim(self, statement: Prop) -> Claim:
        """A statement with all that the page has assumed."""
        return read_sympy_claim(statement, self.given)[0]

    def formula(self, source: Source, read: Node | None = None) -> Formula:
        if isinstance(source, Formula):
            return source
        return Formula(source, read, spellings=self.spellings)

    def draft(self) -> "Page":
        """An empty page that knows what this one knows."""
        return replace(self, given=[*self.given], blocks=[])

    def adopt(self, draft: "Page") -> None:
        """Go on with a draft's blocks, and with what it has assumed."""
        self.blocks += draft.blocks
        self.given += [
            given for given in draft.given if not any(given is own for own in self.given)
        ]

    def include(self, derivation: Derivation) -> None:
        """Go on with another derivation, whose loss and solution become this page's."""
        self.blocks += derivation.blocks
        self.model = derivation.model

    def finish(
        self,
        loss: Source | None = None,
        gradient: Mapping[Any, Source] | None = None,
        solution: Mapping[Any, Source] | None = None,
    ) -> Derivation:
        """The finished page. With a `loss` and its `gradient` by each unknown, it has a solver."""
        if loss is not None and gradient:
            parts = [self._term(part) for part in (loss, *gradient)]
            context = self.claim(t.And(tuple(t.equation(part, part) for part in parts)))
            self.model = Model(
                parts[0],
                self._by_unknown(gradient),
                self._by_unknown(solution) if solution else None,
                context.facts,
                context.definitions,
            )
        return Derivation(self.title, tuple(self.blocks), self.model)

    def _by_unknown(self, formulas: Mapping[Any, Source]) -> dict[Any, t.Term]:
        return {self._term(unknown): self._term(value) for unknown, value in formulas.items()}

    def _term(self, source: Source) -> Any:
        if not isinstance(source, str):
            return as_node(source)
        return read_term(source, read_given([fact for fact in self.given if isinstance(fact, str)]))

    def _all_of(self, parts: Iterable[Source]) -> Source:
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        if any(isinstance(part, str) for part in parts):
            return r",\quad ".join(self.formula(part).latex for part in parts)
        return t.And(tuple(map(as_node, parts)))

    def _statement(self, left: Source, sign: str, right: Source, using: Sequence[Source]) -> Source:
        if sign == "⇒":
            left, using = self._all_of([*using, left]), ()
        if any(isinstance(part, str) for part in (left, right)):
            statement: Source = f"{Formula(left).latex} {SIGNS[sign]} {Formula(right).latex}"
        else:
            statement = _related(as_node(left), sign, as_node(right))
        return self._statement(self._all_of(using), "⇒", statement, ()) if using else statement


def listed(items: Sequence[Source], joint: str = "and") -> list[Source]:
    """The parts of "a, b and c"."""
    *others, last = items
    parts = [part for item in others for part in (item, ", ")]
    return [*parts[:-1], f" {joint} ", last] if others else [last]


def _sides(statement: Prop, sign: str) -> tuple[Node | None, Node | None]:
    match statement:
        case t.Implies(premise, conclusion):
            return (premise, conclusion) if sign == "⇒" else _sides(conclusion, sign)
        case t.Relation(_, left, right):
            return left, right
    return None, None


def _related(left: Any, sign: str, right: Any) -> Prop:
    if sign == "⇒":
        return t.Implies(left, right)
    right = t.zeros(left.shape) if right == t.ZERO else right
    if sign in RELATIONS:
        return t.Relation(RELATIONS[sign], left, right)
    larger, smaller = (left, right) if sign in "≻⪰" else (right, left)
    zero = t.zeros(left.shape)
    excess = (
        larger if smaller == zero else t.Neg(smaller) if larger == zero else t.sub(larger, smaller)
    )
    return t.Is(excess, "positive definite" if sign in "≻≺" else "positive semidefinite")
