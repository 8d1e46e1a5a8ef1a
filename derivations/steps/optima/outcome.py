"""What a way to the optimum hands back, beside the page that it has written."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.steps.blocks import Block
from derivations.steps.formula import Source
from derivations.terms import Prop, Term, Var

Sentence = tuple[Source, ...]


@dataclass
class Outcome:
    """`gradients` are those of the loss itself, and `values` the closed form, if there is one.

    `summary` is all that a brief page shows before the `conclusion`. The page `assumed` some
    facts that were not given, which the solver must hold to as well.
    """

    gradients: Mapping[Var, Term]
    conclusion: Sentence
    values: Mapping[Var, Term] | None = None
    summary: list[Block] = field(default_factory=list)
    assumed: tuple[Prop, ...] = ()
    hessian: Term | None = None
