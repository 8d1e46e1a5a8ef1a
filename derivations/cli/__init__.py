"""The command line: arguments in, reports out.

A command is one function in one module, listed above `app`. It imports what it needs inside
its body, so that `--help` stays quick, prints through `output`, and lets errors rise to `main`.
"""

import atexit
import gc
import io
import sys
from typing import NoReturn

import click

from derivations.cli.catalog import catalog
from derivations.cli.check import check
from derivations.cli.derive import derive, differentiate
from derivations.cli.fit import fit
from derivations.cli.output import warn
from derivations.cli.prove import prove
from derivations.cli.server import server


@click.group(
    commands=[check, prove, derive, differentiate, fit, catalog, server],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="derivations", message="derivations %(version)s")
def app() -> None:
    """Check, write and solve derivations, with proofs for all sizes.

    \b
    Examples:
      derivations check book/
      derivations prove '(a + b)^2 = a^2 + 2ab + b^2'
      derivations derive 'L = \\sum_{i=1}^n (y_i - w x_i - b)^2' --wrt w,b
      derivations differentiate '\\log \\det X' --wrt X
      derivations fit houses.csv --target price
      derivations catalog
      derivations server

    Exit status: 0 for no error found, 1 for an error in the maths, 2 for a wrong call or an
    unreadable input.
    """


def main() -> None:
    """Run the program. Click itself ends it quietly on a closed pipe."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Most objects belong to libraries and last to the end, so collecting them is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(app(prog_name="derivations", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:  # Ctrl-C
        sys.exit(130)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        from derivations.terms import DerivationsError
        from numeric.errors import NumericError

        if isinstance(error, DerivationsError | NumericError):
            _fail(str(error))
        if sys.flags.dev_mode:
            raise
        _fail(f"internal error: {error!r:.300} (PYTHONDEVMODE=1 shows where)")


def _fail(message: str) -> NoReturn:
    warn(f"error: {message}")
    sys.exit(2)
