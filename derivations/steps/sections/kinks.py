"""Where a loss has corners."""

from derivations import terms as t
from derivations.steps.calculus.rules import is_ramp
from derivations.steps.sections.problem import Problem
from derivations.terms import Term
from derivations.verdicts.conditions import conjuncts


def kinks(problem: Problem) -> list[Term]:
    """The terms at whose zeros, in any entry, the loss may have no derivative."""
    functions = [known for known in problem.definitions if isinstance(known.head, t.Call)]
    used = t.used_definitions([problem.loss], problem.definitions)
    bodies = t.unfold_all([problem.loss, *(d.body for d in used if d not in functions)], functions)
    nodes = list(t.walk(*bodies))
    found: list[Term] = []
    for node in nodes:
        squares = [
            n for n in nodes if isinstance(n, t.Pow) and n.base == node and n.exponent == t.TWO
        ]
        is_even = isinstance(node, t.Norm) and node.order in ("", "2", "F")
        is_even = is_even or (isinstance(node, t.Apply) and (node.name == "abs" or is_ramp(node)))
        if (
            is_even
            and squares
            and node not in bodies
            and sum(node in other.children for other in nodes) == 1
        ):
            continue
        match node:
            case t.Apply("max" | "min", (one, other)):
                gap = one if other == t.ZERO else other if one == t.ZERO else t.sub(one, other)
                found.append(gap)
            case t.Apply(name, (arg,)) if t.FUNCTIONS[name].has_kinks:
                found.append(arg)
            case t.Norm(arg, order):
                found.append(arg if order == "1" else node)
            case t.Cases(branches):
                conditions = conjuncts(condition for _, condition in branches)
                sides = [(c.left, c.right) for c in conditions if isinstance(c, t.Relation)]
                found += [problem.algebra.tidy(t.sub(*pair)) for pair in sides]
    return [term for term in dict.fromkeys(found) if problem.rules.varies(term)]
