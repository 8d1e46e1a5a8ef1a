import runpy
from pathlib import Path

import pytest

FUZZING = runpy.run_path(str(Path(__file__).with_name("fuzzing.py")))
TEXTS = FUZZING["passages"](FUZZING["EXAMPLES"])


@pytest.mark.parametrize("seed", range(40))
def test_a_mutated_passage_crashes_nothing(seed):
    FUZZING["run"](*FUZZING["case"](seed, TEXTS))
