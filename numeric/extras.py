"""Optional dependencies. One that is missing names the command that installs it."""

from importlib import import_module
from typing import Any

from numeric.errors import NumericError


class MissingExtra(NumericError, ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise MissingExtra(
            f"this needs {package}; install it with: pip install 'derivations[{extra}]'"
        ) from None
