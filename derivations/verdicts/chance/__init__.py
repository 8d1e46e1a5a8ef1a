"""Claims about probabilities, reduced to claims about sums. `docs/probability.md` has the model."""

from derivations.verdicts.chance.comparisons import by_distribution_functions, without_ties
from derivations.verdicts.chance.conditioning import by_joint_law, by_outcomes
from derivations.verdicts.chance.deciding import by_tables
from derivations.verdicts.chance.doubts import unstated_law
from derivations.verdicts.chance.independence import (
    disjoint_events,
    drastic_independences,
    independences,
    independent_factors,
    uncorrelated,
)
from derivations.verdicts.chance.models import by_model, by_recursion
from derivations.verdicts.chance.moments import by_closure, by_moments
from derivations.verdicts.chance.named import by_domains, by_kernels
from derivations.verdicts.chance.tails import by_tails

__all__ = [
    "by_closure",
    "by_distribution_functions",
    "by_domains",
    "by_joint_law",
    "by_kernels",
    "by_model",
    "by_moments",
    "by_outcomes",
    "by_recursion",
    "by_tables",
    "by_tails",
    "disjoint_events",
    "drastic_independences",
    "independences",
    "independent_factors",
    "uncorrelated",
    "unstated_law",
    "without_ties",
]
