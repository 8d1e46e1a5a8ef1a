import json
import re
import shutil
import subprocess

import pytest

from derivations import derive
from derivations.steps import Page
from derivations.steps.transcription import transcribed
from derivations.steps.writers.line_breaks import broken, width

LONG = " + ".join(rf"\frac{{c_{k}}}{{2}} x_i^{k}" for k in range(2, 10))


@pytest.fixture(scope="module")
def derivation():
    return derive(
        rf"\sum_{{i=1}}^n (y_i - w x_i + {LONG} + \sin x_i)^2", "w", title=r"50% of β_1 \input{x}"
    )


def test_broken_lines_fit_and_close_their_brackets():
    latex = rf"2 \left( {LONG} + \left[ {LONG} \right] \right)"
    lines = broken(latex, 30)
    assert all(width(line) <= 31 for line in lines)
    assert all(line.count(r"\left") == line.count(r"\right") for line in lines)
    assert re.findall(r"c_\d", " ".join(lines)) == re.findall(r"c_\d", latex)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX Live")
def test_the_document_compiles_and_fits_the_page(derivation, tmp_path):
    (tmp_path / "page.tex").write_text(derivation.latex(standalone=True), "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert b"Overfull" not in done.stdout


def test_a_title_stays_text(derivation):
    assert r"50\% of \ensuremath{\beta}\_1 \textbackslash{}input\{x\}" in derivation.latex()
    assert derivation.markdown().startswith(r"# 50% of β\_1 \\input{x}")


def test_github_and_jupyter_get_their_own_delimiters():
    page = Page("Trace")
    page.show(r"\operatorname{tr}(A)")
    assert "```math\n\\mathrm{tr}(A)\n```" in page.finish().markdown()
    assert "$$\n\\mathrm{tr}(A)\n$$" in page.finish()._repr_markdown_()


def test_json(derivation):
    data = json.loads(json.dumps(derivation.json()))
    assert {step["verdict"] for step in data["steps"]} == {"proved"}
    assert list(data["gradient"]) == list(data["solution"]) == ["w"]


def test_the_python_module_solves():
    module = {}
    exec(derive(r"\sum_i (y_i - w x_i - b)^2", "w,b").python(), module)
    assert module["solve"]([1, 2, 3], [3, 5, 7]) == pytest.approx({"w": 2, "b": 1})


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"X X^T (X X^T)^{-1} y", "X Xᵀ (X Xᵀ)⁻¹ y"),
        (r"\frac{1}{2} \sum_{i=1}^n x_i", "(1/2) Σᵢ₌₁ⁿ xᵢ"),
        (r"\frac{1}{2} \nabla_w L", "(1/2) ∇_w L"),
        (r"\frac{a + b}{c} = \sqrt{\mu}", "(a + b)/c = √μ"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]"),
        (r"\mathbf{w} \in \mathbb{R}^d", "w ∈ ℝᵈ"),
    ],
)
def test_transcription(latex, text):
    assert transcribed(latex) == text
