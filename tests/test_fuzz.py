import runpy
from pathlib import Path

import pytest

FUZZING = runpy.run_path(str(Path(__file__).with_name("fuzzing.py")))
TEXTS = FUZZING["passages"](FUZZING["EXAMPLES"])


@pytest.mark.parametrize("batch", range(5))
def test_mutated_passages_crash_nothing(batch):
    for seed in range(40 * batch, 40 * (batch + 1)):
        FUZZING["run"](*FUZZING["case"](seed, TEXTS))
