"""The one kind of object that `derive` returns and that the catalog holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derivations.steps.blocks import Block, Chain, Step
from derivations.steps.model import Model
from derivations.steps.writers import data, markdown, terminal, tex
from derivations.terms import DerivationsError, Term, Var

if TYPE_CHECKING:
    from numeric import CrossCheck, Solver


@dataclass(frozen=True)
class Derivation:
    """A page of decided steps. If it minimises a loss, it has a `model`, and so a solver."""

    title: str
    blocks: tuple[Block, ...] = field(repr=False)
    model: Model | None = field(default=None, repr=False)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(s for block in self.blocks if isinstance(block, Chain) for s in block.steps)

    @property
    def as_expected(self) -> bool:
        """Whether every step is proved, but for the deliberate mistakes, which are all caught."""
        return all(step.as_expected for step in self.steps)

    @property
    def unknowns(self) -> tuple[str, ...]:
        return tuple(map(self.model.name, self.model.gradient)) if self.model else ()

    @property
    def has_solver(self) -> bool:
        return self.model is not None and self.model.passes is None

    @cached_property
    def loss(self) -> Any:
        return self._model.sympy(self._model.loss)

    @cached_property
    def gradient(self) -> dict[str, Any]:
        """Each unknown's Python name, with the derivative by it as a SymPy expression."""
        return self._by_name(self._model.gradient)

    @cached_property
    def hessian(self) -> dict[tuple[str, str], Any]:
        """The second derivatives from `differentiate(order=2)`, by pairs of names."""
        model = self._model
        return {
            (model.name(u), model.name(v)): model.sympy(h) for (u, v), h in model.seconds.items()
        }

    @cached_property
    def solution(self) -> dict[str, Any] | None:
        """Like `gradient`, or None without a closed form."""
        values = self._model.explicit_solution
        return None if values is None else self._by_name(values)

    def solver(self) -> "Solver":
        """A function from the data, by keyword, to the unknowns. It iterates if it has to."""
        return self._solver

    def cross_check(self, **data: Any) -> "CrossCheck":
        """Whether the solver and gradient descent agree on these data."""
        return self._solver.cross_check(data)

    def text(self) -> str:
        return terminal.page(self.title, self.blocks)

    def markdown(self) -> str:
        """Markdown that renders on GitHub."""
        return markdown.page(self.title, self.blocks)

    def latex(self, standalone: bool = False) -> str:
        """A fragment that needs amsmath and amssymb, or a whole document."""
        return (tex.document if standalone else tex.fragment)(self.title, self.blocks)

    def python(self) -> str:
        """A NumPy module: the loss, its gradient and the solution, or else the backward pass."""
        return self._model.source()

    def json(self) -> dict[str, Any]:
        return data.page(self.title, self.steps, self.model)

    def __str__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return markdown.page(self.title, self.blocks, markdown.JUPYTER)

    @cached_property
    def _solver(self) -> "Solver":
        return self._model.solver()

    @property
    def _model(self) -> Model:
        if self.model is None:
            raise DerivationsError(f"{self.title!r} has no loss, so there is nothing to solve")
        return self.model

    def _by_name(self, formulas: Mapping[Var, Term]) -> dict[str, Any]:
        return {self._model.name(var): self._model.sympy(term) for var, term in formulas.items()}
