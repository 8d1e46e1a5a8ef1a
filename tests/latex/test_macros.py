import pickle

import pytest

from derivations import prove
from derivations.latex import Macros, parse, to_source


def chains(text, macros=None):
    return [to_source(statement.chain) for statement in parse(text, macros).statements]


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (r"\dv{x} x^2", "2x", "1"),
        (r"\dv{x}(x^3)", "3x^2", "x^3"),
        (r"\dv[2]{x} x^3", "6x", "3x^2"),
        (r"\dv[2]{f}{x}", "2y^3", "2xy^3"),
        (r"\pdv{w} w^2 y", "2wy", "wy"),
        (r"\pdv{f}{x}{y}", "6xy^2", "2xy^4"),
        (r"\pdv*{f}{y}", "3x^2y^2", "2xy^3"),
        (r"1 / \num{2e3}", "0.0005", "500"),
    ],
)
def test_the_common_commands(left, right, wrong):
    assert prove(f"{left} = {right}", given=["f = x^2 y^3"]).verdict == "proved"
    assert prove(f"{left} = {wrong}", given=["f = x^2 y^3"]).verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"\resizebox{\linewidth}{!}{$a = b$}",
        r"\scalebox{0.9}{$\displaystyle a = b$}",
        r"\fbox{$a = b$}",
        r"\mbox{\small $a = b$}",
        r"\bbox[yellow, 5px]{a = b}",
        r"\boxed{\textcolor{red}{a = b}}",
        r"\begin{array}{l} {a = b} \end{array}",
        r"\Aboxed{a &= b}",
        r"\displaylines{a \\ = b}",
        r"\eqalign{a &= b \cr}",
        r"\alert<2>{a = b}",
        r"a \onslide<2->= \color<2>{red} b",
        r"a \only<2->{= b}",
        r"\label{x} \textcolor{red}{a = b}",
        r"\MoveEqLeft[3] a \\ &= b \IEEEnonumber",
        r"a \\ \intertext{and we expand} &= b",
        r"a = \cancelto{0}{b} \eqno(1)",
        r"a = b \addtocounter{equation}{1}\tag{\theequation}",
    ],
)
def test_looks_are_dropped(text):
    assert chains(text) == ["a = b"]


@pytest.mark.parametrize(
    ("definition", "call", "meaning"),
    [
        ("", r"\mathbf{Ax = b}", r"\mathbf{Ax} = \mathbf{b}"),
        ("", r"a \mathbf{= b}", r"a = \mathbf{b}"),
        ("", r"a \mathbf{=} b", "a = b"),
        ("", r"a = 2 \begin{aligned}[t] & (b) \\ & (c) \end{aligned}", "a = 2 (b) (c)"),
        (r"\def\f#1{\[a = #1\]}", r"\f{b}", "a = b"),
        (r"\NewDocumentCommand{\norm}{m}{\|#1\|_1}", r"\norm{v}", r"\|v\|_1"),
        (r"\NewDocumentCommand\f{s O{2} m}{\IfBooleanT{#1}{-}#3^#2}", r"\f*x + \f[3]y", "-x^2+y^3"),
        (r"\NewDocumentCommand\f{e{^_}}{#1 - #2}", r"\f_a^{b}", "b - a"),
        (r"\NewDocumentCommand\f{r()}{[#1]}", r"\f(a(b))", "[a(b)]"),
        (r"\def\f(#1,#2){#2 - #1}", r"\f(a + b,{c})", "c - a + b"),
        (r"\DeclarePairedDelimiter\f{\lvert}{\rvert}", r"\f[\big]{x} + \f*{y}", "|x| + |y|"),
        (r"\DeclarePairedDelimiterX\f[2]{(}{)}{#1\delimsize+#2}", r"\f{a}{b}", "(a + b)"),
        (r"\DeclarePairedDelimiterXPP\f[1]{}\lVert\rVert{_2}{#1}", r"\f{a}", r"\|a\|_2"),
        (r"\let\old\abs \def\abs{\@ifstar{\old}{\old*}}", r"\abs{x} + \abs*{y}", "|x| + |y|"),
        (r"\newcommand\f[1][]{x\ifthenelse{\equal{#1}{}}{}{_#1}}", r"\f + \f[i]", "x + x_i"),
        (r"\newcommand\f{\ifmmode x\else $x$\fi}", r"\f^2", "x^2"),
        ("\\newcommand{\\f}[1]{%\n (#1)^2%\n}", r"\f{a}", "(a)^2"),
        (r"\newenvironment{m}{\left(}{\right)}", r"2\begin{m}a + b\end{m}", "2(a + b)"),
    ],
)
def test_definitions(definition, call, meaning):
    macros = Macros()
    macros.learn(definition)
    assert chains(call, macros) == chains(meaning)
    assert chains(call + " ", pickle.loads(pickle.dumps(macros))) == chains(meaning)


@pytest.mark.parametrize(
    ("package", "call", "meaning"),
    [
        ("physics", r"\qty(a + b) \qty{c}", r"(a + b) \{c\}"),
        ("physics", r"\mqty[a & b] \vb{x}", r"\begin{bmatrix} a & b \end{bmatrix} \mathbf{x}"),
        ("physics", r"\mqty|a & b|", r"\begin{vmatrix} a & b \end{vmatrix}"),
        ("physics", r"\sin[2](x) + \cos[y] + \tan z", r"\sin^2(x) + \cos[y] + \tan z"),
        ("physics", r"\eval{x^2}_0^1", r"\left. x^2 \right|_0^1"),
        ("commath", r"\od[2]{f}{x} \del{a}", r"\frac{d^2 f}{dx^2} (a)"),
    ],
)
def test_a_package_must_be_loaded(package, call, meaning):
    macros = Macros()
    assert chains(call, macros) != chains(meaning)
    macros.load(package)
    assert chains(call, macros) == chains(meaning)


@pytest.mark.parametrize(
    "text",
    [r"\NewDocumentCommand\norm{v}{#1} \norm{x}", r"\only<1>{a}\only<2>{b}", r"\num{1.2(3)}"],
)
def test_what_is_not_understood_is_not_guessed(text):
    assert chains(text) == ["?"]
