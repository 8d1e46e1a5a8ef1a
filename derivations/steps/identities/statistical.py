"""The moves of statistics: the rules for variances, and centring a sum of squares."""

from collections.abc import Iterator
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.moments import Covariance, is_random
from derivations.steps.calculus.monomials import Monomial, merged, positive_first, total
from derivations.steps.calculus.rewriting import Line, replaced, rewritten
from derivations.steps.calculus.transposing import inner_product
from derivations.steps.identities.moves import Move, Side
from derivations.terms import Term

LINEARITY = "linearity of the expectation"


def variances(side: Side) -> Iterator[Move]:
    algebra = side.algebra
    for node in (node for node in t.walk(side.term) if isinstance(node, Covariance)):
        written = replaced(side.term, {node: algebra.tidy(node.expansion())})
        yield side.to(written, f"definition of the {'co' * (node.left != node.right)}variance", 1.2)
        if node.left != node.right:
            continue
        monomials = algebra.opening(algebra.random).monomials(node.left)
        random = [m for m in monomials if is_random(m.term, algebra.random)]
        if len(monomials) > len(algebra.monomials(node.left)):
            yield side.within(node, [Line(_variance(total(monomials)), "multiply out")])
        elif len(random) < len(monomials):
            rest = _variance(total(random, node.left.shape))
            yield side.within(node, [Line(rest, "a constant does not vary")], 0.5)
        elif len(random) == 1:
            yield _of_a_multiple(side, node, random[0])
        elif len(random) == 2 and node.is_scalar:
            yield side.within(node, _of_a_sum(node.left, *(m.term for m in random)))


def centring(side: Side) -> Iterator[Move]:
    """Σ (a − b)² by way of a centre m from the other side, whose cross term vanishes."""
    algebra, forms = side.algebra, side.forms
    goal = rewritten(
        side.goal, lambda p: algebra.tidy(p.expansion()) if isinstance(p, Covariance) else p
    )
    gaps = [gap for node in t.walk(goal) if (gap := _squared(node))]
    for whole in (node for node in t.walk(side.term) if isinstance(node, t.Sum | t.Expect)):
        if not (gap := _squared(whole.children[-1])):
            continue
        for near in (near for near in gaps if near != gap and near.shape == gap.shape):
            rest = merged([*algebra.monomials(gap), *(-m for m in algebra.monomials(near))])
            far = total(positive_first(rest), gap.shape)
            is_wanted = {forms.of(far), forms.of(t.Neg(far))} & set(map(forms.of, gaps))
            if is_wanted and (lines := _centred(side, whole, near, far)):
                yield side.within(whole, lines, 0.5)
                return


def _centred(side: Side, whole: t.Sum | t.Expect, near: Term, far: Term) -> list[Line]:
    def over(body: Term) -> Term:
        return replace(whole, body=body) if isinstance(whole, t.Sum) else t.Expect(body)

    def square(part: Term) -> Term:
        return t.Pow(part if part.is_scalar else t.Norm(part), t.TWO)

    cross = inner_product(near, far)
    if not side.problem.proves(t.equation(over(cross), t.ZERO)):
        return []
    is_mean, twice = isinstance(whole, t.Expect), side.algebra.tidy(t.mul(t.TWO, cross))
    first, last = over(square(near)), over(square(far))
    end = t.add(first, side.algebra.tidy(last))
    return [
        Line(over(square(t.Add((near, far)))), "add and subtract"),
        Line(over(t.add(square(near), twice, square(far))), "multiply out"),
        Line(
            t.add(first, t.mul(t.TWO, over(cross)), last), LINEARITY if is_mean else "split the sum"
        ),
        Line(t.add(first, last), "the cross term is zero"),
        Line(end, "a constant is its own mean" if is_mean else "sum of a constant"),
    ]


def _variance(term: Term) -> Covariance:
    return Covariance(term, term)


def _of_a_multiple(side: Side, node: Covariance, monomial: Monomial) -> Move:
    """Var(c A x) = c² A Var(x) Aᵀ."""
    algebra = side.algebra
    outside, inside = monomial.parted(lambda base: is_random(base, algebra.random))
    match inside:
        case Monomial(_, ((t.Mul(factors), 1),), ()):
            inside = Monomial(chain=factors)
    cut = next((k for k, m in enumerate(inside.chain) if is_random(m, algebra.random)), 0)
    matrix, core = (
        Monomial(chain=inside.chain[:cut]),
        replace(inside, chain=inside.chain[cut:]).term,
    )
    if core == node.left and isinstance(core, t.Sum):
        # The page drops this line unless the terms are independent.
        each = replace(core, body=_variance(core.body))
        return side.within(node, [Line(each, "the terms are independent")], 0.5)
    if core == node.left:
        return Move([])
    scalars = [outside.raised(2).term] * (outside.raised(2) != Monomial())
    scaled = t.mul(*scalars, *matrix.chain, _variance(core), *algebra.transposed(matrix).chain)
    rule = "variance of a linear map" if matrix.chain else "variance of a multiple"
    return side.to(replaced(side.term, {node: scaled}), rule, 0.5)


def _of_a_sum(whole: Term, one: Term, other: Term) -> list[Line]:
    other, join = (other.arg, t.sub) if isinstance(other, t.Neg) else (other, t.add)
    a, b, gap = (t.sub(part, t.Expect(part)) for part in (one, other, whole))

    def binomial(first: Term, middle: Term, last: Term) -> Term:
        twice = t.mul(t.TWO, middle)
        return t.add(first, t.Neg(twice) if join == t.sub else twice, last)

    squares = t.Pow(a, t.TWO), t.mul(a, b), t.Pow(b, t.TWO)
    named = binomial(_variance(one), Covariance(one, other), _variance(other))
    return [
        Line(t.Expect(t.Pow(gap, t.TWO)), "definition of the variance"),
        Line(t.Expect(t.Pow(join(a, b), t.TWO)), f"{LINEARITY}, regroup"),
        Line(t.Expect(binomial(*squares)), "multiply out"),
        Line(binomial(*map(t.Expect, squares)), LINEARITY),
        Line(named, "definitions of variance and covariance"),
    ]


def _squared(node: t.Node) -> Term | None:
    """d, if the node is the square of a difference d."""
    match node:
        case t.Pow(t.Norm(t.Add() as gap, "" | "2") | (t.Add() as gap), t.Num(2)) if node.is_scalar:
            return gap
    return None
