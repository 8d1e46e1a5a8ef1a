from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath

from derivations import prove


def test_proofs_in_threads_leave_the_global_precision_alone():
    before = mpmath.mp.prec, flint.ctx.prec
    claims = [rf"\int_0^1 x^{k} e^x dx = 1" for k in range(2, 6)]
    claims += [rf"\sin({k}x) = \log(x)" for k in range(8)]
    with ThreadPoolExecutor(4) as threads:
        assert all(result.verdict == "refuted" for result in threads.map(prove, claims))
    assert (mpmath.mp.prec, flint.ctx.prec) == before
