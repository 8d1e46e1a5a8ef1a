"""Hostile input, end to end: each run ends within 2 GiB and 20 s of CPU, and spoils nothing."""

import json
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

HUGE = r"\mathbb{R}^{1000000 \times 1000000}"
DOUBLING = "".join(rf"\def\m{'x' * k}{{\m{'x' * (k + 1)}\m{'x' * (k + 1)}}}" for k in range(60))
CHAIN = "".join(f"$$u_{{{k + 1}}} = u_{{{k}}}^2 + u_{{{k}}}$$\n" for k in range(60))

# Each is false, or past all checking: none may be proved.
FORMULAS = {
    "tower": "$$10^{10^{10^{10}}} = 1$$",
    "factorial": "$$(10^9)! = 1$$",
    "binomial": r"$$\binom{10^{12}}{10^{11}} = 1$$",
    "exponential": r"$$\exp(\exp(\exp(100))) = 1$$",
    "long-sum": r"$$\sum_{i=1}^{10^{12}} \frac{1}{i^2 + 1} = 1$$",
    "long-product": r"$$\prod_{i=1}^{10^{12}} (i + x) = 1$$",
    "expansion": "$$(a+b+c+d+e+f)^{500} = (a+b+c+d+e+f)^{499} (a+b+c+d+e-f)$$",
    "matrix": rf"Let $A \in {HUGE}$ and $B \in {HUGE}$. $$(AB)^T = A^T B^T$$",
    "matrix-power": r"$$\begin{pmatrix} 1 & 1 \\ 1 & 0 \end{pmatrix}^{10^{12}} = 0$$",
    "derivative": r"$$\frac{d^{1000000}}{dx^{1000000}} e^{x^2} = 1$$",
    "digits": f"$${'9' * 5000} + 0.{'1' * 4000} = 1$$",
    "braces": "$$" + "{" * 50_000 + "x" + "}" * 50_000 + " = x + 1$$",
    "brackets": "$$" + "(" * 2_000 + "x" + ")" * 2_000 + " = x + 1$$",
    "fractions": "$$" + r"\frac{1}{" * 500 + "x" + "}" * 500 + " = x + 1$$",
    "signs": "$$" + "-" * 5_000 + "1 = 2$$",
    "terms": "$$" + "x + " * 200_000 + "x = x$$",
    "recursion": r"$\newcommand{\loop}{x + \loop}$ $$\loop = 1 + 1$$",
    "doubling": rf"{DOUBLING} $$\m = 1 + 1$$",
    "variance": r"$$\operatorname{Var}[(\sum_{i=1}^{10^9} X_i)^{99}] + 1 = 0$$",
    "xparse": r"$\NewDocumentCommand\m{o}{\m[#1#1]}$ $$\m[x] = 1 + 1$$",
    "circle": "$$a = b + 1$$ $$b = c + 1$$ $$c = a + 1$$",
    "definitions": CHAIN + "$$u_{60} - u_{59} = u_{58} + 1$$",
}
FILES = {
    "self.tex": (rb"\input{self}", "includes itself"),
    "outside.tex": (rb"\input{../secret}", "outside the project"),
    "binary.md": (bytes(range(256)) * 100, "binary"),
    "broken.ipynb": (b'{"cells": [{"cell_type": "mark', "not a valid notebook"),
    "large.md": (b"$x$ " * 1_000_000, "larger than the limit"),
    "macros.tex": (rb"\def\a{\a\a}\a " * 10_000, "expand too far"),
    "nested.rst": (b"".join(b" " * k + b"a\n\n" for k in range(900)), "nested too deeply"),
    "_config.yml": (b"macros: " + b"[" * 5_000, "not valid YAML"),
    "lines.md": (b"#\n" * 500_000, "lines"),
}
SOUND = "\n\n# Next\n\n$$(p + q)^2 = p^2 + 2pq + q^2$$"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def derivations(*arguments, cwd=None):
    command = [sys.executable, "-m", "derivations", *arguments, "--format", "json"]
    limits = cap if sys.platform == "linux" else None
    done = subprocess.run(command, cwd=cwd, preexec_fn=limits, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert "internal error" not in done.stdout + done.stderr
    assert done.returncode in (0, 1, 2)
    return done.returncode, json.loads(done.stdout)


def test_a_hostile_formula_leaves_the_next_one_checked(tmp_path):
    for name, formula in FORMULAS.items():
        (tmp_path / f"{name}.md").write_text(formula + SOUND)
    status, report = derivations("check", ".", "--jobs", "1", cwd=tmp_path)
    assert status < 2
    for name in FORMULAS:
        *hostile, sound = (f["verdict"] for f in report["findings"] if f["path"] == f"{name}.md")
        assert hostile, name
        assert ("proved" in hostile, sound) == (False, "proved"), name


def test_hostile_files_leave_the_others_checked(tmp_path):
    (book := tmp_path / "book").mkdir()
    (tmp_path / "secret.tex").write_text("$1 + 1 = 3$")
    (book / "sound.md").write_text(SOUND)
    for name, (content, _) in FILES.items():
        (book / name).write_bytes(content)
    status, report = derivations("check", ".", cwd=book)
    assert (status, [finding["verdict"] for finding in report["findings"]]) == (2, ["proved"])
    problems = {problem["path"]: problem["message"] for problem in report["problems"]}
    for name, (_, cause) in FILES.items():
        assert cause in problems[name]


@pytest.mark.parametrize(
    "arguments",
    [
        ["10^{10^{10^{10}}} = 1"],
        ["(AB)^T = A^T B^T", "--given", rf"A, B \in {HUGE}"],
        ["a = 1", "--given", "a = b + 1", "--given", "b = a + 1"],
    ],
)
def test_a_hostile_claim_is_not_proved(arguments):
    assert derivations("prove", *arguments)[1]["verdict"] != "proved"
