"""A page as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from derivations.steps.blocks import SIGNS, Step
from derivations.steps.model import Model
from derivations.terms import Term, Var, to_latex


def page(title: str, steps: Sequence[Step], model: Model | None) -> dict[str, Any]:
    found: dict[str, Any] = {"title": title, "steps": list(map(_step, steps))}
    if model is None:
        return found

    def by_name(formulas: Mapping[Var, Term]) -> dict[str, str]:
        return {model.name(unknown): to_latex(term) for unknown, term in formulas.items()}

    return found | {
        "loss": to_latex(model.loss),
        "definitions": list(map(to_latex, model.definitions)),
        "gradient": by_name(model.gradient),
        "solution": model.solution and by_name(model.solution),
    }


def _step(step: Step) -> dict[str, Any]:
    counterexample = step.result.counterexample
    return {
        "left": step.left.latex,
        "sign": SIGNS[step.sign],
        "right": step.right.latex,
        "rule": step.rule,
        "verdict": str(step.verdict),
        "expected": str(step.expected),
        "conditions": list(step.result.conditions),
        "counterexample": str(counterexample) if counterexample else None,
    }
