"""A bound a ≤ U as the equation a = U − s, with s ≥ 0. Put in, it is scaled wherever a is."""

from dataclasses import replace
from typing import Any

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Prop, Relation, Term, Var
from derivations.terms.chance import found_in, has_any, replaced
from derivations.verdicts.reductions import Decide, Facts, is_proved, is_refuted
from derivations.verdicts.result import Result

_POINTWISE = Relation, t.Add, t.Neg, t.Mul, t.Div, t.Pow, t.Apply


def by_slack(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    goal, known = _with_members(statement, facts)
    while found := _next_bound(goal, known):
        place, atom, bound, is_upper = found
        slack = t.fresh(Var(f"s{OWN}{place}"), goal, *known)
        value = t.sub(bound, slack) if is_upper else t.add(bound, slack)
        known[place] = Relation(">=" if "=" in known[place].sign else ">", slack, t.ZERO)  # type: ignore[attr-defined]
        goal, *known = (_put(each, atom, value) for each in (goal, *known))
    if goal == statement or not is_proved(result := decide(goal, tuple(known))):
        return None
    if not result.proof or any(OWN in symbol.name for symbol in t.free(*result.assumed)):
        return None
    return replace(result, proof=replace(result.proof, context=None))


def by_tight_bounds(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """A bound that is claimed too sharp fails where the bounds that it rests on are attained."""
    tight = tuple(map(_attained, facts))
    result = decide(statement, tight) if tight != facts else None
    return result if result and is_refuted(result) else None


def _attained(fact: Prop) -> Prop:
    match fact:
        case t.ForAll(index, body):
            return t.ForAll(index, _attained(body))
        case Relation("<=" | ">=", left, right) if t.free(left) and t.free(right):
            return fact if t.integer_symbols(fact) >= t.free(left) else t.equation(left, right)
    return fact


def _next_bound(goal: Prop, facts: list[Prop]) -> tuple[int, Term, Term, bool] | None:
    """The number of a fact that bounds a value in the goal by a formula, those two, and whether
    it does so from above."""
    for place, fact in enumerate(facts):
        if not isinstance(fact, Relation) or fact.sign[0] not in "<>":
            continue
        for atom, bound in ((fact.left, fact.right), (fact.right, fact.left)):
            is_value = isinstance(atom, (t.Call, t.Expect)) or (
                isinstance(atom, Var) and atom.symbol not in t.integer_symbols(goal, *facts)
            )
            is_formula = t.free(bound) and not isinstance(bound, Var) and atom not in t.walk(bound)
            if is_value and is_formula and atom.is_scalar and _put(goal, atom, bound) != goal:
                return place, atom, bound, (atom == fact.left) == (fact.sign[0] == "<")
    return None


def _put(node: Any, atom: Term, value: Term) -> Any:
    """Under a sum, a mean or a derivative the atom may mean something else, and stays."""
    if node == atom:
        return value
    return node.map(lambda part: _put(part, atom, value)) if isinstance(node, _POINTWISE) else node


def _with_members(goal: Prop, facts: Facts) -> tuple[Prop, list[Prop]]:
    """A bound on all the members of a family is put in under sums too."""
    known = list(facts)
    binders = t.free(*(run.index for run in found_in(t.Binder, goal)))
    for place, fact in enumerate(() if has_any(t.Derivative | t.Expect | t.At, goal) else facts):
        match fact:
            case t.ForAll(k, Relation("<=" | ">=" as sign, Var(indices=(i,)) as member, bound)):
                is_fixed = t.free(bound).isdisjoint({*binders, k.symbol, member.symbol})
                if i == k and member.is_scalar and t.free(bound) and is_fixed:
                    slack = t.fresh(Var(f"r{OWN}{place}"), goal)
                    gap = t.sub if sign == "<=" else t.add
                    for use in (v for v in found_in(Var, goal) if v.symbol == member.symbol):
                        goal = replaced(goal, use, gap(bound, replace(slack, indices=use.indices)))
                    known[place] = t.ForAll(k, Relation(">=", replace(slack, indices=(k,)), t.ZERO))
    return goal, known
