"""Text to syntax: spellings that mean the same, the layout of displays, macros and spans."""

import pytest

from derivations.latex import Macros, parse, to_source
from derivations.latex.syntax import Empty, Unreadable


def chains(text, macros=None):
    return [statement.chain for statement in parse(text, macros).statements]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"\left( \dfrac12 \right)^{2}", r"(\frac{1}{2})^2"),
        (r"({\sum }_{i=1}^n{x}_i{)}^2", r"(\sum_{i=1}^n x_i)^2"),
        (r"{\log }_{a}x", r"\log_a x"),
        (r"\hat{\bm y_i}", r"\hat{\mathbf{y}}_i"),
        (r"{\bf x}^{\rm T}", r"\mathbf{x}^\mathrm{T}"),
        (r"\lVert x \rVert + ||y||", r"\|x\| + \|y\|"),
        (r"{a \over b} + {n \choose k}", r"\frac{a}{b} + \binom{n}{k}"),
        (r"f^{\prime\prime}(x)", "f''(x)"),
        (r"\textcolor{red}{a + b} \hspace{1em}", "a + b"),
        (r"\underset{w}{\arg\min}\, f", r"\operatorname{argmin}_w f"),
        ("∑ᵢ xᵢ² − ŷ ≤ 𝐱 · α", r"\sum_i x_i^2 - \hat{y} \le \mathbf{x} \cdot \alpha"),
        ("ｆ（ｘ）＝１", "f(x) = 1"),
        (r"w\_j + x % a comment", "w_j + x"),
        (r"<a, b> = 1{,}000", r"\langle a, b \rangle = 1000"),
    ],
)
def test_spellings_that_look_alike_parse_alike(text, plain):
    assert chains(text) == chains(plain)


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        (r"a &= b \\ &= c", ["a = b = c"]),
        (r"a &=& b \\ &\le& c.", [r"a = b \le c"]),
        (r"a = b = \\ = c", ["a = b = c"]),
        (r"2w &= 4 \\ w &= 2", ["2w = 4", "w = 2"]),
        (r"-x &= 1 \\ -y &= 2", ["-x = 1", "-y = 2"]),
        (r"a &= b \\ &\quad - c \\ &= d", ["a = b - c = d"]),
        (r"a &= b \cdot \\ & c", [r"a = b \cdot c"]),
        (r"a &= \left( b \right. \\ & \left. + c \right)", ["a = (b + c)"]),
        (r"a &= b & c &= d", ["a = b", "c = d"]),
        (r"a &= b && \text{since } c = d \\ &= e", ["a = b = e", "c = d"]),
        (r"a &= b \quad (\text{by the rule}) \\ &= c", ["a = b = c"]),
        (r"x = 2, y = 3; \quad z = 5", ["x = 2", "y = 3", "z = 5"]),
        (r"w^* \quad a = b", ["w^*", "a = b"]),
        (r"\begin{equation}\begin{split} a &= b \\[2pt] &= c \end{split}\end{equation}", ["a=b=c"]),
        (r"\left\{\begin{array}{l} a = 1 \\ b = 2 \end{array}\right.", ["a = 1", "b = 2"]),
        (r"\boxed{a = b}", ["a = b"]),
        (r"x_i = 0, \quad i = 1, \dots, n", ["x_i = 0"]),
        (r"n_\text{in} = 1", [r"n_{\text{in}} = 1"]),
    ],
)
def test_a_display_falls_into_statements(text, statements):
    assert chains(text) == [chains(statement)[0] for statement in statements]


def test_a_list_on_the_left_is_one_statement():
    assert [to_source(chain) for chain in chains(r"x > 0, a, b < 1")] == ["x > 0", "a,b < 1"]


@pytest.mark.parametrize("text", [r"\quad i = 1, \dots, n", r"\ (i = 1, \dots, n)"])
def test_a_trailing_range_is_a_qualifier(text):
    (statement,) = parse("x_i = 0" + text).statements
    assert list(statement.qualifiers) == chains(r"i \in \{1, \dots, n\}")


@pytest.mark.parametrize(
    ("arrow", "kind"), [(r"\Rightarrow", "implies"), (r"\to", "implies"), (r"\\ \iff", "iff")]
)
def test_an_arrow_between_relations_connects_them(arrow, kind):
    first, second = parse(f"2x = 2 {arrow} x = 1").statements
    assert (first.connective, second.connective.kind) == (None, kind)


def test_labels_notes_and_what_stands_over_a_sign_are_kept():
    text = r"\label{eq:a} a \overset{\eqref{eq:b}}{=} b \stackrel{\text{def}}{=} c \tag{3}"
    first, second = parse(text + r" \text{ where } d = 1").statements
    assert first.labels == ("eq:a", "3")
    assert [(s.references, s.defines) for s in first.chain.signs] == [
        (("eq:b",), False),
        ((), True),
    ]
    assert second.lead == "where"


def test_a_brace_under_a_formula_is_a_relation_of_its_own():
    formula = parse(r"a + \underbrace{b - b}_{=0} = a")
    assert list(formula.braces) == chains("b - b = 0")
    assert len(formula.statements[0].chain.signs) == 1


def test_one_bad_side_leaves_the_others():
    text = r"a &= (b \\ &= c + \foo \\ &= d = e"
    (chain,) = chains(text)
    troubles = [text[slice(*side.at)] for side in chain.sides if isinstance(side, Unreadable)]
    assert (troubles, chain.links[-1]) == (["(", r"\foo"], chains("d = e")[0])


def test_a_formula_may_open_with_its_sign():
    assert isinstance(chains("= b")[0].sides[0], Empty)


@pytest.mark.parametrize(
    ("preamble", "text", "plain"),
    [
        (r"\newcommand{\x}{\mathbf{x}}", r"\x^T", r"\mathbf{x}^T"),
        (r"\newcommand\f[2][1]{\frac{#1}{#2}}", r"\f{a} + \f[b]c", r"\frac1a + \frac bc"),
        (r"\newcommand{\a}{x}\renewcommand*{\a}{y}\providecommand{\a}{z}", r"\a", "y"),
        (r"\global\long\def\p#1#2{#2 - #1}", r"\p ab", "b - a"),
        (r"\DeclareMathOperator*{\rk}{rank}", r"\rk A", r"\operatorname{rank} A"),
        (r"\DeclarePairedDelimiter\n{\lVert}{\rVert}", r"\n*{x}", r"\|x\|"),
        (r"\let\old\phi \def\phi{\old_0}", r"\phi", r"\phi_0"),
        (r"\def\xi{x^{(i)}}", r"y_\xi", "y_{x^{(i)}}"),
        ("% \\def\\pi{3}\n", r"\pi", r"\pi"),
    ],
)
def test_macros_are_written_out(preamble, text, plain):
    macros = Macros()
    macros.learn(preamble)
    assert chains(text, macros) == chains(plain)


def test_spans_point_into_the_text_through_macros():
    text = r"\def\sq#1{#1^2} \sq{y} = \left( a \right) + b"
    (chain,) = chains(text)
    spans = [chain.sides[0].base, chain.signs[0], chain.sides[1], chain.sides[1].terms[0]]
    expected = ["y", "=", r"\left( a \right) + b", r"\left( a \right)"]
    assert [text[slice(*node.span)] for node in spans] == expected
