from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread

import flint
import mpmath
import numpy as np

from derivations import prove
from derivations.refuter.numbers import precision
from numeric.linear import systems


def test_proofs_in_threads_leave_the_global_precision_alone():
    before = mpmath.mp.prec, flint.ctx.prec
    claims = [rf"\int_0^1 x^{k} e^x dx = 1" for k in range(2, 6)]
    claims += [rf"\sin({k}x) = \log(x)" for k in range(8)]
    with ThreadPoolExecutor(4) as threads:
        assert all(result.verdict == "refuted" for result in threads.map(prove, claims))
    assert (mpmath.mp.prec, flint.ctx.prec) == before


def test_a_proof_that_ends_does_not_lower_the_precision_of_a_solver(monkeypatch):
    proving, solving, seen, before = Event(), Event(), [], flint.ctx.prec

    def proof():
        with precision():
            proving.set()
            solving.wait(0.2)  # The solver must not get there before this block ends.

    def balls(matrix, usual=flint.arb_mat):
        solving.set()
        thread.join()
        seen.append(flint.ctx.prec)
        return usual(matrix)

    monkeypatch.setattr(flint, "arb_mat", balls)
    (thread := Thread(target=proof)).start()
    proving.wait()
    unit = np.eye(systems.LARGEST_EXACT + 1, dtype=int).astype(object)
    assert (systems.PreciseSolver(exact=False).regular(unit, unit) == unit).all()
    assert (set(seen), flint.ctx.prec) == ({systems.BITS}, before)
