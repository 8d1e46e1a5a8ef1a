"""What every format says about verdicts: beside a step, below it, and at the end of the page."""

from collections import Counter
from collections.abc import Sequence

from derivations.steps.blocks import Block, Chain, Step
from derivations.verdicts import Verdict


def label(step: Step) -> str:
    """The rule, with the verdict unless that is a proof."""
    if step.verdict == Verdict.PROVED:
        return step.rule
    verdict = "tested, not proved" if step.verdict == Verdict.TESTED else step.verdict
    return f"{step.rule}: {verdict}" if step.rule else verdict


def faults(chain: Chain) -> list[str]:
    """A sentence on each step that is wrong."""
    return [
        f"Counterexample: {step.result.counterexample}."
        if step.result.counterexample
        else f"{step.verdict.capitalize()}: {step.result.message}."
        for step in chain.steps
        if step.verdict.is_alarm
    ]


def tally(blocks: Sequence[Block]) -> str:
    counts = Counter(s.verdict for b in blocks if isinstance(b, Chain) for s in b.steps)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
