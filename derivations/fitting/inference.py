"""From a standard error to a test of whether a coefficient is 0, and an interval."""

from dataclasses import dataclass

LEVEL = 0.95


@dataclass(frozen=True)
class Inference:
    """`statistic` is t or z, `p` is two-sided, and the interval has a confidence of 95%."""

    error: float
    statistic: float | None
    p: float | None
    low: float
    high: float


def inference(value: float, error: float, freedom: float | None) -> Inference:
    """By Student's t on `freedom` degrees, or by the normal law if that is None."""
    from scipy import special

    tail = (1 + LEVEL) / 2
    reach = error * float(
        special.ndtri(tail) if freedom is None else special.stdtrit(freedom, tail)
    )
    if not error:
        return Inference(error, None, None, value, value)
    far = -abs(statistic := value / error)
    p = 2 * float(special.ndtr(far) if freedom is None else special.stdtr(freedom, far))
    return Inference(error, statistic, p, value - reach, value + reach)
