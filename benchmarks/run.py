"""Run every benchmark, or those named: `python benchmarks/run.py [NAME...]`."""

import compileall
import os
import platform
import subprocess
import sys
from pathlib import Path

import derivations
import numeric


def main() -> None:
    scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.py"))}
    del scripts["run"], scripts["timing"]
    names = sys.argv[1:] or list(scripts)
    if not set(names) <= set(scripts):
        sys.exit(f"The benchmarks are: {', '.join(scripts)}")
    # An installed package has its bytecode, as SymPy does. A fresh checkout has none.
    for package in (derivations, numeric):
        compileall.compile_dir(package.__path__[0], quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    failed = []
    for name in names:
        print(f"## {name}\n", flush=True)
        if subprocess.run([sys.executable, scripts[name]]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
