"""Optional dependencies. One that is missing names the command that installs it."""

from importlib import import_module
from typing import Any

from numeric.errors import NumericError

PACKAGES = {"sklearn": "scikit-learn", "dask": "'dask[array,distributed]'"}


class MissingExtra(NumericError, ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        command = f"pip install {PACKAGES.get(package, package)}"
        raise MissingExtra(f"this needs {package}, of the extra {extra!r}: {command}") from None
