"""A loss with its gradient and constraints in index form. Each part is compiled when needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations_with_replacement

from sympy import Expr, Pow, Symbol, log, loggamma

from numeric.compiling.binding import Binder
from numeric.compiling.derivatives import NoDerivative, is_affine, jacobian, reads
from numeric.compiling.entries import index_form, named
from numeric.compiling.indices import Axis, Entry, Over, Total, free_axes, mapped
from numeric.compiling.program import Program, compiled
from numeric.compiling.signature import Signature, signature_of
from numeric.compiling.stability import stabilized
from numeric.constraints import Constraint
from numeric.errors import FormulaError
from numeric.iterating.convexity import convex_if
from numeric.iterating.givens import Given, Interval, closed_form
from numeric.iterating.kinks import rounded_off
from numeric.iterating.squares import ALL_ROWS, Squares, squares_of

LOSS = "the loss"


@dataclass(frozen=True, eq=False)
class Model:
    """`sign` times the loss is to be minimised.

    `givens` read an unknown, and `conditions` only the data. `bounds` and `definite` repeat the
    givens that concern one symbol alone.
    """

    signature: Signature
    loss_form: Expr
    gradient_forms: Mapping[str, Expr]
    sign: int
    bounds: Mapping[str, Interval] = field(default_factory=dict)
    definite: Sequence[str] = ()
    givens: Sequence[Given] = ()
    conditions: Sequence[Given] = ()
    stated_hessian: Expr | None = None

    @classmethod
    def of(
        cls,
        loss: Expr,
        gradient: Mapping[str, Expr],
        hessian: Expr | None,
        bounds: Mapping[str, Interval],
        definite: Sequence[str],
        constraints: Sequence[Constraint],
        maximize: bool,
    ) -> "Model":
        formulas = [loss, *gradient.values()]
        signature = signature_of(formulas)
        forms = [(closed_form(constraint, signature), constraint) for constraint in constraints]
        if binding := [form for form, _ in forms if reads(form, gradient)]:
            signature = signature_of(formulas, binding)
            forms = [(closed_form(constraint, signature), constraint) for constraint in constraints]
        if absent := [name for name in gradient if name not in signature.ranges]:
            raise FormulaError(f"{absent[0]} does not occur in the loss")
        known = {*signature.ranges, *signature.sizes}
        # A given about something that the problem does not contain has nothing to be held to.
        stated = [
            Given(form, constraint.relation, constraint.text, signature)
            for form, constraint in forms
            if known.issuperset(symbol.name for symbol in form.free_symbols)
        ]
        givens = [given for given in stated if given.reads(gradient)]
        ends = dict(bounds)
        for name, (low, high) in filter(None, (given.bound for given in stated)):
            lows, highs = zip(ends.get(name, (None, None)), (low, high), strict=True)
            ends[name] = (
                max((end for end in lows if end is not None), default=None),
                min((end for end in highs if end is not None), default=None),
            )
        return cls(
            signature,
            index_form(loss, signature.lengths),
            {name: index_form(slope, signature.lengths) for name, slope in gradient.items()},
            -1 if maximize else 1,
            ends,
            [*definite, *filter(None, (given.definite for given in givens))],
            givens,
            [given for given in stated if given not in givens and not given.bound],
            hessian,
        )

    @cached_property
    def unknowns(self) -> tuple[str, ...]:
        return tuple(self.gradient_forms)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.signature.ranges if name not in self.unknowns)

    @cached_property
    def bind(self) -> Binder:
        return Binder.of(self.signature, [*self.inputs, *self.signature.sizes])

    @cached_property
    def bind_with_point(self) -> Binder:
        return Binder.of(self.signature, [*self.signature.ranges, *self.signature.sizes])

    @cached_property
    def is_bounded(self) -> bool:
        return any(name in self.bounds for name in self.unknowns)

    @cached_property
    def constraints(self) -> list[Given]:
        """The equations and inequalities that are more than bounds."""
        return [g for g in self.givens if g.relation in ("=", ">=", ">") and not g.bound]

    @cached_property
    def constraint_slopes(self) -> list[Program | None]:
        return [given.slopes(self.unknowns) for given in self.constraints]

    def compile(self, forms: Mapping[str, Expr]) -> Program:
        return compiled(forms, self.signature.ranges)

    @property
    def slopes(self) -> dict[str, Expr]:
        return {f"gradient of {name}": form for name, form in self.gradient_forms.items()}

    @cached_property
    def loss(self) -> Program:
        return self.compile({LOSS: self.loss_form})

    @cached_property
    def gradient(self) -> Program:
        return self.compile(self.slopes)

    @cached_property
    def both(self) -> Program:
        return self.compile({LOSS: self.loss_form} | self.slopes)

    @cached_property
    def hessian_blocks(self) -> Program | None:
        """A block for each pair of unknowns, on or above the diagonal.

        For a matrix, the arrays on the way would have five axes, and differences are cheaper.
        """
        if any(len(self.signature.ranges[name]) > 1 for name in self.unknowns):
            return None
        slopes = {name: stabilized(form) for name, form in self.gradient_forms.items()}
        pairs = combinations_with_replacement(self.unknowns, 2)
        try:
            blocks = {f"by {a} and {b}": jacobian(slopes[b], a, self.signature) for a, b in pairs}
            return self.compile(blocks)
        except (NoDerivative, FormulaError):
            return None

    @cached_property
    def hessian(self) -> Program | None:
        if self.stated_hessian is None or self.definite:
            return None
        form = index_form(self.stated_hessian, self.signature.lengths)
        return self.compile({"the Hessian": form})

    @cached_property
    def is_quadratic(self) -> bool:
        return all(is_affine(form, self.unknowns) for form in self.gradient_forms.values())

    @cached_property
    def has_domain(self) -> bool:
        """Whether the loss may be undefined at a point where its gradient is not."""
        parts = stabilized(self.loss_form).atoms(log, Pow, loggamma)
        return any(reads(p, self.unknowns) for p in parts if not (p.is_Pow and p.exp.is_Integer))

    @cached_property
    def convex_if(self) -> Program | None:
        """The data that must not be negative for the whole problem to be convex."""
        forms = [self.sign * stabilized(self.loss_form)]
        for given in self.constraints:
            if given.relation == "=" and not is_affine(given.form, self.unknowns):
                return None
            forms.append(-stabilized(given.form))
        weights: list[Expr] = []
        for form in forms:
            if (needed := convex_if(form, self.unknowns)) is None:
                return None
            weights += needed
        return self.compile({f"weight {k}": weight for k, weight in enumerate(weights)})

    @cached_property
    def squares(self) -> Squares | None:
        if self.definite:
            return None
        return squares_of(self.sign * self.loss_form, self.unknowns, self.signature)

    @cached_property
    def smooth(self) -> "tuple[Model, dict[str, Expr]] | None":
        """The model with its kinks rounded off, and what each width of a kink is compared with."""
        widths: dict[str, Expr] = {}
        loss = rounded_off(self.loss_form, self.unknowns, widths)
        givens = [replace(g, form=rounded_off(g.form, self.unknowns, widths)) for g in self.givens]
        if not widths:
            return None
        try:
            slopes = {n: jacobian(stabilized(loss), n, self.signature) for n in self.unknowns}
        except NoDerivative:
            return None
        changes = {"loss_form": loss, "gradient_forms": slopes, "givens": givens}
        return replace(self, **changes, stated_hessian=None), widths

    @cached_property
    def tall(self) -> list[str]:
        """The inputs that have a row for each sample."""
        shapes = {name: self.signature.shape(name) for name in self.inputs}
        return [name for name, s in shapes.items() if s and s[0] in self.signature.lengths]

    @cached_property
    def batch(self) -> "Model | None":
        """The model as estimated from some of the rows, if it is a sum over them."""
        lengths, forms = self.signature.lengths, self.gradient_forms
        if len(lengths) != 1 or not (length := min(lengths)).is_Symbol:
            return None
        if not all(_is_sum_of_rows(form, length) for form in (self.loss_form, *forms.values())):
            return None
        return replace(
            self,
            loss_form=_from_batch(self.loss_form, length),
            gradient_forms={name: _from_batch(form, length) for name, form in forms.items()},
            stated_hessian=None,
        )


def _is_sum_of_rows(form: Expr, length: Symbol, row: Axis | None = None) -> bool:
    lengths = frozenset([length])
    if isinstance(form, Total) and (axis := form.args[0].args[0]).is_long(lengths):
        is_whole = row is None and axis.range == (1, length)
        return is_whole and _is_sum_of_rows(form.args[0].args[1], length, axis)
    if isinstance(form, Entry) and row in free_axes(form) and form.args[1] == row:
        return not any(row in free_axes(index) for index in form.args[2:] if not index.has(Entry))
    if isinstance(form, Axis):
        return not form.is_long(lengths)
    return all(_is_sum_of_rows(child, length, row) for child in form.args)


def _from_batch(form: Expr, length: Symbol) -> Expr:
    """Each sum over the rows is scaled up to all of them, so that the estimate is unbiased."""
    if form == length:
        return named(ALL_ROWS)
    changed = mapped(lambda child: _from_batch(child, length), form)
    if isinstance(form, Total) and isinstance(over := form.args[0], Over):
        return changed * named(ALL_ROWS) / length if over.args[0].size == length else changed
    return changed
