"""A loss that is a sum of squares: its residuals, their Jacobian, and its linear unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Abs, Add, Dummy, Expr, Mul, S, sqrt

from numeric.compiling.derivatives import NoDerivative, is_affine, jacobian, reads
from numeric.compiling.entries import named
from numeric.compiling.indices import Axis, Total, bind, opened, unbound
from numeric.compiling.program import Program, compiled
from numeric.compiling.signature import Signature
from numeric.compiling.stability import stabilized

ALL_ROWS = "the number of all rows"


@dataclass(frozen=True)
class Squares:
    """The loss is the sum of the squares of `residuals`, but for a constant and a factor.

    Each program gives the residuals, and then their derivatives by one unknown after another.
    """

    residuals: Sequence[Expr]
    slopes: dict[str, list[Expr]]
    linear: Sequence[str]
    weights: Program
    signature: Signature

    @cached_property
    def is_plain(self) -> bool:
        """Whether there is one vector of residuals, and each unknown is a single number."""
        has_arrays = any(self.signature.ranges[name] for name in self.slopes)
        return not has_arrays and [len(unbound(r)[0]) for r in self.residuals] == [1]

    @cached_property
    def is_row_by_row(self) -> bool:
        """Whether there is one residual for each row, which does not depend on their number."""
        axes, body = unbound(self.residuals[0])
        lengths = self.signature.lengths
        is_long = bool(axes) and axes[0].is_long(lengths)
        body = body.xreplace(dict.fromkeys(axes, Dummy()))
        return len(self.residuals) == 1 and is_long and not body.has(*lengths)

    @cached_property
    def components(self) -> list[tuple[str, ...]]:
        """The other unknowns of each term that a linear one scales: a peak's place and width."""
        others = [name for name in self.slopes if name not in self.linear]
        groups = (
            tuple(other for other in others if any(reads(s, [other]) for s in self.slopes[name]))
            for name in self.linear
        )
        return list(dict.fromkeys(filter(None, groups)))

    def program(self, unknowns: Sequence[str]) -> Program:
        forms = [*self.residuals, *(form for name in unknowns for form in self.slopes[name])]
        return compiled({f"part {k}": form for k, form in enumerate(forms)}, self.signature.ranges)

    @cached_property
    def by_none(self) -> Program:
        return self.program([])

    @cached_property
    def by_linear(self) -> Program:
        return self.program(self.linear)

    @cached_property
    def by_all(self) -> Program:
        return self.program(list(self.slopes))


class _NoSquare(Exception):
    pass


def squares_of(loss: Expr, unknowns: Sequence[str], signature: Signature) -> Squares | None:
    weights: dict[str, Expr] = {}

    def parts(node: Expr, weight: Expr, axes: list[Axis]) -> Iterator[Expr]:
        varying = [part for part in node.args if reads(part, unknowns)]
        if isinstance(node, Total):
            axis, body = opened(node.args[0])
            yield from parts(body, weight, [*axes, axis])
        elif isinstance(node, Add):
            for term in varying:
                yield from parts(term, weight, axes)
        elif isinstance(node, Mul) and len(varying) == 1:
            others = Mul(*(factor for factor in node.args if factor not in varying))
            yield from parts(varying[0], weight * others, axes)
        elif weight.could_extract_minus_sign():
            raise _NoSquare
        else:
            roots = [factor.as_base_exp() for factor in Mul.make_args(node)]
            kept = [(base, power) for base, power in roots if reads(base**power, unknowns)]
            if not all(power.is_Integer and power.is_even for _, power in kept):
                raise _NoSquare
            residual = Mul(*(base ** (power / 2) for base, power in kept))
            if residual.has(Abs) and not isinstance(residual, Abs):
                raise _NoSquare
            weight *= Mul(*(base**power for base, power in roots if (base, power) not in kept))
            residual = residual.args[0] if isinstance(residual, Abs) else residual
            weights[f"weight {len(weights)}"] = bind([a for a in axes if weight.has(a)], weight)
            yield bind(axes, sqrt(weight) * residual)

    try:
        # A factor such as 1/n moves no minimum.
        factors = [f for f in Mul.make_args(loss) if not _is_count(f, signature)]
        sign = -1 if loss.as_coeff_Mul()[0] < 0 else 1
        residuals = list(parts(Mul(*factors), S(sign), []))
        steady = [stabilized(residual) for residual in residuals]
        slopes = {name: [jacobian(r, name, signature) for r in steady] for name in unknowns}
    except (_NoSquare, NoDerivative):
        return None
    linear: list[str] = []
    for name in unknowns:
        if all(is_affine(residual, [*linear, name]) for residual in residuals):
            linear.append(name)
    return Squares(residuals, slopes, linear, compiled(weights, signature.ranges), signature)


def _is_count(factor: Expr, signature: Signature) -> bool:
    return bool(factor.is_Number) or factor.as_base_exp()[0] in (
        *signature.lengths,
        named(ALL_ROWS),
    )
