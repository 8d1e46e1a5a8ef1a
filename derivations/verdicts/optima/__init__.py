"""Claims about min, max, argmin and argmax, reduced to claims about their objectives."""

from derivations.verdicts.optima.deciding import by_optima

__all__ = ["by_optima"]
