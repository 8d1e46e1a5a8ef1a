import pytest

from derivations import check


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (r"\begin{aligned} a+a &= 2a \label{x} \\ &= a 2 \end{aligned}", ["a+a=2a", "=a2"]),
        (r"\begin{array}{rl} 1+1 &= 2 \\ 2+2 &= 4 \end{array}", ["1+1=2", "2+2=4"]),
        (r"v = \begin{matrix} 1 \\ 2 \end{matrix}", [r"v=\begin{matrix}1\\2\end{matrix}"]),
        (r"\def\two{2} 1+1 = \two", ["1+1=2"]),
        (r"v = \underbrace{a - a}_{= 0}", [r"v=\underbrace{a-a}_{=0}", "a-a=0"]),
    ],
)
def test_each_step_can_be_typeset_alone(tmp_path, text, steps):
    (tmp_path / "a.md").write_text(f"$${text}$$")
    assert [latex.replace(" ", "") for _, latex in check(tmp_path).typeset()] == steps
