import cProfile
import pstats
import sys

import pytest

from derivations.terms import OutOfBudget
from derivations.terms.guard import guarded


def nothing():
    pass


def stubborn():
    while True:
        try:
            nothing()
        except Exception:
            continue


def test_the_guard_stops_work_that_swallows_errors_and_leaves_no_trace():
    before = sys.getprofile()
    with pytest.raises(OutOfBudget):
        guarded(stubborn, calls=1000)
    assert sys.getprofile() is before
    assert guarded(lambda: 7, calls=10) == 7


def test_a_profiler_goes_on_afterwards():
    with cProfile.Profile() as profile:
        guarded(lambda: 7)
        nothing()
    assert "nothing" in {name for _, _, name in pstats.Stats(profile).stats}
