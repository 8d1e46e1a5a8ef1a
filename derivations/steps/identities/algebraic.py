"""The moves of algebra: definitions, givens, multiplying out, and the laws of functions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.cancelling import lowest_terms
from derivations.steps.calculus.folding import eliminations
from derivations.steps.calculus.logarithms import split_logarithms
from derivations.steps.calculus.moments import Covariance
from derivations.steps.calculus.rewriting import (
    Line,
    divides,
    exponent_of,
    has,
    length,
    matched,
    replaced,
    rewritten,
)
from derivations.steps.calculus.rules import Rules
from derivations.steps.calculus.transposing import without_norms
from derivations.steps.identities.moves import Move, Side
from derivations.steps.sections.givens import separate
from derivations.steps.sections.problem import Problem
from derivations.terms import Term, Var
from derivations.terms.chance import Follows
from derivations.terms.densities import LAWS, Density


def derivatives(side: Side) -> Iterator[Move]:
    """The innermost one, worked out."""
    standing = [node for node in t.walk(side.term) if isinstance(node, t.Derivative)]
    if standing and not has(side.term, t.At) and isinstance(wrt := standing[-1].wrt, Var):
        lines = side.within(standing[-1], list(side.problem.by(wrt).lines(standing[-1]))).lines
        yield Move([Line(side.algebra.tidy(term), rule) for term, rule in lines], 0.5)


def definitions(side: Side) -> Iterator[Move]:
    """A symbol written out, or its definition solved for a part: Σ xᵢ is n x̄."""
    for known in side.problem.definitions:
        rule = f"definition of {t.to_text(Var(known.head.name))}"
        is_wanted = known.head.symbol in t.free(side.goal)
        if known.head.symbol in t.free(side.term):
            meaning = partial(_meaning, replace(side.problem.rules, definitions=(known,)))
            yield side.to(rewritten(side.term, meaning), rule, 2 if is_wanted else 0.9)
        if is_wanted or has(known.body, t.Sum, t.Expect):
            for changed in eliminations(side.term, known, side.algebra):
                if length(changed) <= length(side.term):
                    yield side.to(changed, rule)


def givens(side: Side) -> Iterator[Move]:
    for blanks, old, new in _equations(side.problem):
        rule = t.to_text(t.equation(old, side.algebra.tidy(new)))
        yield side.to(rewritten(side.term, partial(_by_equation, blanks, old, new)), rule, 0.8)


def arithmetic(side: Side) -> Iterator[Move]:
    term, algebra = side.term, side.algebra
    yield side.to(without_norms(term), "write the norm as a product")
    everything = (node.symbol for node in t.walk(term) if isinstance(node, Var | t.Call))
    yield side.by_terms(algebra.opening(everything).tidy, "multiply out")
    rule = "linearity of the expectation" if has(term, t.Expect) else "split the sum"
    yield side.by_terms(algebra.opening((), splits=True).tidy, rule)
    if term.is_scalar and divides(term):
        yield Move([Line(lowest_terms(term, algebra), "common denominator")], 1.2)
    yield side.to(
        rewritten(term, partial(_one_product, algebra)), "take out the common factor", 0.8
    )
    yield side.by_terms(partial(_inside_the_sum, algebra), "move into the sum")
    for node in t.walk(term):
        match node:
            case t.Trace(t.Mul((first, *others))):
                cycled = replaced(term, {node: t.Trace(t.mul(*others, first))})
                yield side.to(cycled, "cycle the trace", 0.6)


def pushing_through(side: Side) -> Iterator[Move]:
    """A⁻¹ B is C D⁻¹, if B D is A C."""
    match side.term, side.goal:
        case t.Mul((t.Inverse(first) as opening, *one)), t.Mul(
            (*other, t.Inverse(last) as closing)
        ):
            products = t.mul(*one, last), t.mul(first, *other)
            opened = [side.algebra.opening(t.free(each)).tidy(each) for each in products]
            if side.forms.of(opened[0]) == side.forms.of(opened[1]):
                lines = [
                    Line(t.mul(opening, *one, last, closing), "multiply and divide"),
                    Line(t.mul(opening, opened[0], closing), "multiply out"),
                    Line(t.mul(opening, first, *other, closing), "factor"),
                    Line(side.goal, "cancel"),
                ]
                yield Move(lines)


def functions(side: Side) -> Iterator[Move]:
    term = side.term
    yield side.to(rewritten(term, partial(_split_logarithm, side.algebra)), "laws of logarithms")
    yield side.to(rewritten(term, partial(_split_power, side.algebra)), "laws of exponents")
    reduced = rewritten(term, partial(_with_lowest_argument, side.algebra))
    yield Move([Line(reduced, "common denominator")] if reduced != term else [], 1.2)
    for name in sorted({node.name for node in t.walk(term) if isinstance(node, t.Apply)}):
        if t.FUNCTIONS[name].spellings and not t.FUNCTIONS[name].has_kinks:
            yield side.to(rewritten(term, partial(_expanded, name)), f"definition of {name}", 1.1)
    opened = rewritten(term, lambda part: part.expansion() if isinstance(part, t.Softmax) else part)
    yield side.to(opened, "definition of the softmax")


def _one_product(algebra: Algebra, part: Term) -> Term:
    """uᵀa − uᵀb as uᵀ(a − b)."""
    products = [(m, m.powers[0][0]) for m in algebra.monomials(part) if len(m.powers) == 1]
    if not isinstance(part, t.Add) or not part.is_scalar or len(products) != len(part.terms):
        return part
    if not all(isinstance(base, t.Mul) and m.powers[0][1] == 1 for m, base in products):
        return part
    rows = {base.children[0] for _, base in products}
    columns = [t.mul(t.num(m.number), *cast(t.Mul, base).factors[1:]) for m, base in products]
    return t.mul(cast(Term, rows.pop()), algebra.tidy(t.add(*columns))) if len(rows) == 1 else part


def _inside_the_sum(algebra: Algebra, term: Term) -> Term:
    """aᵀ (Σ Bᵢ) c as Σ aᵀ Bᵢ c."""

    def moved(part: Term) -> Term:
        sums = (
            [f for f in part.factors if isinstance(f, t.Sum) and not f.is_scalar]
            if isinstance(part, t.Mul)
            else []
        )
        if len(sums) != 1 or sums[0].index.symbol in t.free(part):
            return part
        return replace(sums[0], body=algebra.tidy(replaced(part, {sums[0]: sums[0].body})))

    return rewritten(term, moved)


def _meaning(rules: Rules, part: Term) -> Term:
    return rules.meaning(part) if isinstance(part, Var | t.Call) else part


def _equations(problem: Problem) -> Iterator[tuple[list[Term], Term, Term]]:
    """What the givens equate, the longer side first, with the indices for which they do."""
    tidy = problem.algebra.tidy
    for fact in separate(problem.facts):
        blanks: list[Term] = []
        while isinstance(fact, t.ForAll):
            blanks, fact = [*blanks, fact.index], fact.body
        match fact:
            case t.Relation("=", left, right):
                old, new = (left, right) if length(left) >= length(right) else (right, left)
                for spelling in dict.fromkeys([old, tidy(old)]):
                    yield blanks, spelling, new
            case t.Normal(var, mean, covariance) | Follows(
                var, Density("normal", _, (mean, covariance))
            ):
                yield blanks, t.Expect(var), mean
                yield blanks, Covariance(var, var), covariance
                second = tidy(t.Expect(t.mul(var, t.Transpose(var))))
                yield blanks, second, tidy(t.add(covariance, t.mul(mean, t.Transpose(mean))))
            case Follows(var, Density(law, _, parameters)) if var.is_scalar and (
                moment := LAWS[law].moment
            ):
                yield blanks, t.Expect(var), tidy(moment(1, *parameters))
                yield blanks, t.Expect(t.Pow(var, t.TWO)), tidy(moment(2, *parameters))


def _by_equation(blanks: Sequence[Term], old: Term, new: Term, part: Term) -> Term:
    if (values := matched(old, part, blanks)) is not None:
        return t.substitute(new, values)
    if isinstance(part, t.Mul) and isinstance(old, t.Mul):
        size = len(old.factors)
        for start in range(len(part.factors) - size + 1):
            if part.factors[start : start + size] == old.factors:
                return t.mul(*part.factors[:start], new, *part.factors[start + size :])
    return part


def _split_logarithm(algebra: Algebra, part: Term) -> Term:
    """A factor may first have to leave a sum under the logarithm."""
    if (found := split_logarithms(part)) != part or not isinstance(part, t.Apply):
        return found
    tidy = part.map(algebra.tidy)
    return found if (found := split_logarithms(tidy)) != tidy else part


def _with_lowest_argument(algebra: Algebra, part: Term) -> Term:
    if isinstance(part, t.Apply) and part.is_scalar and divides(part):
        return part.map(lambda arg: lowest_terms(arg, algebra))
    return part


def _expanded(name: str, part: Term) -> Term:
    expansion = t.FUNCTIONS[name].expansion
    is_use = isinstance(part, t.Apply) and part.name == name and part.is_scalar
    if not is_use or not expansion:
        return part
    # tanh is known by its exponentials, and not by sinh and cosh.
    found = expansion(*part.children)
    return rewritten(rewritten(found, partial(_expanded, "sinh")), partial(_expanded, "cosh"))


def _split_power(algebra: Algebra, part: Term) -> Term:
    """eᵃ⁻ᵇ as eᵃ / eᵇ, and exp(log a) as a."""
    if not part.is_scalar or not (exponent := exponent_of(part)):
        return part
    factors = []
    for monomial in algebra.monomials(exponent):
        times = abs(monomial.number) if monomial.number.denominator == 1 else 1
        match replace(monomial, number=abs(monomial.number) / times).term:
            case t.Apply("log", (power,)):
                pass
            case size:
                power = t.Pow(t.E, size) if isinstance(part, t.Pow) else t.call("exp", size)
        power = power if times == 1 else t.Pow(power, t.num(times))
        factors.append(power if monomial.number > 0 else t.Div(t.ONE, power))
    return algebra.tidy(t.mul(*factors))
