"""Check, write and solve derivations: `prove`, `check`, `derive` and `differentiate`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivations.documents import check
    from derivations.steps import Derivation, derive, differentiate
    from derivations.terms import DerivationsError
    from derivations.verdicts import Result, Verdict, prove

__all__ = [
    "Derivation",
    "DerivationsError",
    "Result",
    "Verdict",
    "check",
    "derive",
    "differentiate",
    "prove",
]

# Each name is loaded when it is first used, so that `--help` loads none of them.
_HOMES = {
    "check": "documents",
    "Derivation": "steps",
    "derive": "steps",
    "differentiate": "steps",
    "DerivationsError": "terms",
    "Result": "verdicts",
    "Verdict": "verdicts",
    "prove": "verdicts",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
