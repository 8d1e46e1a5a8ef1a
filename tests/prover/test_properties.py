import runpy
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.prover.algebra import sums
from derivations.prover.lemmas import ranks

PROPERTIES = runpy.run_path(str(Path(__file__).with_name("properties.py")))
CHECKS = PROPERTIES["properties"]()


@pytest.mark.parametrize(
    "check", CHECKS, ids=["normal form", "slipped term", "lemmas", "slipped claim"]
)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32))
def test_the_prover_is_sound(check, seed):
    check(Random(seed))


def test_the_properties_notice_a_missing_range_check(monkeypatch):
    monkeypatch.setattr(sums, "in_range", lambda value, size: True)
    with pytest.raises(AssertionError):
        for seed in range(300):
            PROPERTIES["normal_form_keeps_the_value"](Random(seed), ["scalar_sum", "scalar_delta"])


def test_the_properties_notice_a_lemma_without_its_hypothesis(monkeypatch):
    monkeypatch.setattr(ranks, "_reverses", lambda *_: True)
    with pytest.raises(AssertionError):
        for seed in range(300):
            PROPERTIES["lemmas_keep_the_value_and_state_what_holds"](Random(seed))


def test_a_hypothesis_does_not_discharge_the_condition_of_its_own_form():
    """b^(n − 1) = 1 holds at b = 0 and n = 1, but its normal form divides by b."""
    properties = runpy.run_path(str(Path(__file__).with_name("properties.py")))
    properties["normal_form_keeps_the_value"](Random(65288))
