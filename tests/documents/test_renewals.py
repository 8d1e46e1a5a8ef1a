"""A symbol that is introduced anew is not the one of before. One that is only recalled is."""

import pytest

from derivations import check

NEXT = "\n\n## Next\n\n"

# What was said, what introduces the symbol anew, what only recalls it, and a step that needs it.
CASES = [
    (r"Let $f(x) = x^2$." + NEXT, r"Let $f$ be an arbitrary function.", r"Take that $f$.",
     "f(x) + f(-x) = 2 f(x)"),
    (r"Let $f(x) = x^2$. ", r"Now let $f: \mathbb{R} \to \mathbb{R}$ be any function.",
     r"Now $f$ is a function.", "f(x) + f(-x) = 2 f(x)"),
    (r"Let $y = 2x$." + NEXT, r"Let $x, y \in \mathbb{R}^n$.",
     r"Let $y \in \mathbb{R}^n$ be the double.", "x^T y + y^T x = 4 x^T x"),
    (r"Let $A = B^T B$." + NEXT, r"Let $A$ be a square matrix.", r"Let $A$ be the Gram matrix.",
     "A + A^T = 2A"),
    (r"Let $A$ be symmetric. ", r"Now suppose $A$ is not symmetric.", r"Now $A$ is not zero.",
     "A + A^T = 2A"),
    (r"设 $A$ 是对称矩阵。" + NEXT, r"设 $A$ 是任意矩阵。", r"考虑 $A$。", "A + A^T = 2A"),
    (r"Let $x > 0$." + NEXT, r"Let $x \in \mathbb{R}$.", r"Recall $x$.", "|x| + 1 = x + 1"),
    (r"Let $u$ and $v$ be orthogonal." + NEXT, r"For any vectors $u$ and $v$ we get this.",
     r"For any length of $u$ we get this.", r"\|u + v\|^2 = \|u\|^2 + \|v\|^2"),
    (r"Let $t = 1/p$." + NEXT, r"For $t = 1, \dots, T$ we get this.", r"With that $t$:",
     "p t + 1 = 2"),
    (r"Let $z = wx + b$." + NEXT, r"Let $z \sim N(0, 1)$.", r"So $z \sim N(b, 1)$.", "z - b = wx"),
]  # fmt: skip


def last(tmp_path, text):
    (path := tmp_path / "notes.md").write_text(text, "utf-8")
    return list(check(path, cache=False))[-1].verdict


@pytest.mark.parametrize(("said", "anew", "recalled", "step"), CASES)
def test_only_the_same_symbol_proves_the_step(tmp_path, said, anew, recalled, step):
    assert last(tmp_path, f"{said}{recalled}\n\n$$d = {step}$$") == "proved"
    assert last(tmp_path, f"{said}{anew}\n\n$$d = {step}$$") != "proved"


def test_a_given_comment_outlasts_a_new_introduction(tmp_path):
    text = f"<!-- derivations: given A = A^T -->{NEXT}Let $A$ be a matrix.\n\n$$d = A + A^T = 2A$$"
    assert last(tmp_path, text) == "proved"


def test_an_old_solution_proves_no_gradient(tmp_path):
    text = (
        r"Let $w = (X^T X)^{-1} X^T y$." + NEXT + r"$$g = \nabla_w \|Xw - y\|^2 = ? X^T (Xw - y)$$"
    )
    assert last(tmp_path, text.replace("?", "2")) == "proved"
    assert last(tmp_path, text.replace("?", "-2")) == "refuted"
