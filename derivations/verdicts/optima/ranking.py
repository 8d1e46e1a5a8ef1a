"""Two points that two objectives rank differently, where unknown functions leave that possible."""

from collections import Counter
from dataclasses import replace

from derivations import terms as t
from derivations.terms import Node, Prop, Relation, Term, Var
from derivations.terms.chance import Over, Prob, found_in, has_any, rewritten
from derivations.verdicts.optima.problems import OPEN, Problem
from derivations.verdicts.proportions import Copy
from derivations.verdicts.reductions import Decide, Facts, is_refuted
from derivations.verdicts.result import Result

_MESSAGE = "this step does not follow: the objectives rank two points differently"


def by_ranking(one: Problem, other: Problem, around: Prop, facts: Facts, decide: Decide) -> Result:
    """Both problems have the same unknowns."""
    moved = Copy(one.symbols, around, one.objective, *facts)
    sign: t.Sign = "<" if one.sign > 0 else ">"
    better = Relation(sign, moved(one.objective), one.objective)
    kept = Relation("<=" if other.sign > 0 else ">=", moved(other.objective), other.objective)
    claim, known = t.Implies(better, kept), moved.facts((*facts, *one.feasible(one.unknowns)))
    if _are_unrelated(t.add(one.objective, other.objective), known):
        claim, more = _with_numbers(claim)
        known += more
    result = decide(claim, known)
    return replace(result, message=_MESSAGE) if is_refuted(result) else OPEN


def _atoms(node: Node) -> list[Term]:
    return [part for part in t.walk(node) if isinstance(part, t.Call | Prob)]


def _are_unrelated(objectives: Term, facts: Facts) -> bool:
    """Whether each unknown function, and each variable's law, is written in one way only. Its
    values are then any positive numbers, among which a counterexample is far easier to find."""
    atoms = _atoms(objectives)
    names = Counter(call.name for call in found_in(t.Call, objectives))
    names += Counter(o.variable.letter for p in found_in(Prob, objectives) for o in p.left)
    is_plain = all(atom.is_scalar and _atoms(atom) == [atom] for atom in atoms)
    is_tied = has_any(t.Call | Prob, *facts) or has_any(
        Over | t.Integral | t.Expect | t.Derivative | t.At, objectives
    )
    return is_plain and not is_tied and set(names.values()) == {1}


def _with_numbers(claim: t.Implies) -> tuple[t.Implies, Facts]:
    indices = [run.index for run in found_in(t.Binder, claim)]
    numbers: dict[Node, Term] = {}
    facts = []
    for atom in _atoms(claim):
        own = tuple(dict.fromkeys(index for index in indices if index.symbol in t.free(atom)))
        numbers[atom] = Var(f"{{{t.to_latex(atom)}}}", indices=own)
        fact: Prop = Relation(">", numbers[atom], t.ZERO)
        for index in own:
            fact = t.ForAll(index, fact)
        facts.append(fact)
    return rewritten(claim, lambda node: numbers.get(node, node)), tuple(facts)
