"""Ways of writing that only a whole document shows: notation, prose, and names that are reused."""

import pytest

from derivations import check


def findings(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path, cache=False))


# In each document `?` is filled once with what is right, and once with a slip.
TWINS = {
    "a prime for the transpose": (
        r"Let $G = X'X$. $$S = (y - Xb)'(y - Xb) = y'y ? 2b'X'y + b'X'Xb$$", "-", "+",
    ),
    "a derivative beside such primes": (
        r"Let $G = X'X$ and $b(t) = t^3$. $$s = b'(t) + t = ? t^2 + t$$", "3", "2",
    ),
    "an at sign": (r"For matrices $A$ and $B$, $$C = (A @ B)^T = ?$$", "B^T @ A^T", "A^T @ B^T"),
    "a logarithm after a letter": (r"$$l = ylog(p^2) = ? ylog(|p|)$$", "2", "3"),
    "named brackets": (r"$$f = \lpar a + b \rpar^2 = a^2 ? 2ab + b^2$$", "+", "-"),
    "a star for a column": (
        r"Let $A, B \in \mathbb{R}^{n \times n}$. $$c = (AB)_{*,j} = ?$$", "A B_{*,j}", "B A_{*,j}",
    ),
    "a size that is a difference": (
        r"Let $A \in \mathbb{R}^{r \times n - r}$."
        r" $$t = \mathrm{tr}(A^T A + I) = \mathrm{tr}(A A^T) + ?$$", "n - r", "r",
    ),
    "a named composition": (
        r"Let $f(x) = x + 1$, $g(x) = x^2$ and $h = g \circ f$. $$y = h(t) = ?$$",
        "(t + 1)^2", "t^2 + 1",
    ),
    "a sum of functions": (
        r"Let $f(x) = x^2$ and $g(x) = 3x$. $$y = (f - g)(t) = t^2 ? 3t$$", "-", "+",
    ),
    "a parameter left out": (
        r"Let $h(x; b) = b x^2$. $$y = h(2t) = ? b t^2$$", "4", "2",
    ),
    "the logarithm of a density": (
        r"Let $Z > 0$. $$l = \log \frac{1}{Z} \exp(-u) = -\log Z ? u$$", "-", "+",
    ),
    "a power of zero": (r"$$s = r^0 a + r^1 b + r c = a + r (b ? c)$$", "+", "-"),
    "an estimate nearby": (
        r"Assume $e^{(a + b)^2} \le \log(1 + a^2) - b^4$. $$f = (a - b)^2 = a^2 ? 2ab + b^2$$",
        "-", "+",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TWINS)
def test_a_right_step_is_proved(tmp_path, name):
    text, right, _ = TWINS[name]
    found = [finding.verdict for finding in findings(tmp_path, text.replace("?", right))]
    assert found[-1] == "proved"
    assert set(found) <= {"proved", "given"}


@pytest.mark.parametrize("name", TWINS)
def test_its_false_twin_raises_one_alarm(tmp_path, name):
    text, _, wrong = TWINS[name]
    assert sum(finding.is_alarm for finding in findings(tmp_path, text.replace("?", wrong))) == 1


def test_a_chapter_that_no_book_includes_has_the_macros_of_its_neighbours(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "book.tex").write_text(
        r"\documentclass{book}\newcommand{\sq}[1]{(#1)^2}"
        r"\begin{document}\input{parts/one}\end{document}"
    )
    (tmp_path / "parts" / "one.tex").write_text("$a = b$")
    (tmp_path / "parts" / "two.tex").write_text(r"$$f = \sq{2a} = 4a^2$$")
    found = check(tmp_path / "parts" / "two.tex", root=tmp_path, cache=False)
    assert [finding.verdict for finding in found] == ["given", "proved"]
