import pytest

from derivations.documents.formats import Refused, read
from derivations.documents.source import Formula, Heading, Prose


def formulas(document):
    return [item for item in document.items if isinstance(item, Formula)]


def maths(document):
    return [" ".join(formula.text.split()) for formula in formulas(document)]


@pytest.fixture
def write(tmp_path, monkeypatch):
    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")

    def write(name, text):
        path = tmp_path / "book" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "$a = b$",
        r"5\% or \$5 \\[2pt] \( a = b \)",
        "\\[ a = % $ \\]\n% more\n b \\]",
        r"\begin{eqnarray*} a = b \end{eqnarray*}",
        r"\begin{subequations}\begin{gather} a = b \end{gather}\end{subequations}",
        "% $1 = 2$\n$a = b$",
        r"\verb|$| \url{a%b} $a = b$",
        r"\begin{verbatim} $1 = 2$ \end{verbatim} $a = b$",
        r"\iffalse $1 = 2$ \ifx\a\b \else \fi $1 = 2$ \else $a = b$ \fi",
        r"\newcommand{\wrong}[1][x]{$1 = 2$} \def\other#1#2{$1 = 2$} $a = b$",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} $a = b$",
        r"\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} \be a = b \ee",
        r"$a = b$ \end{document} $1 = 2$",
    ],
)
def test_only_typeset_maths_is_read(text):
    document = read("paper.tex", text)
    assert (maths(document), document.problems) == (["a = b"], ())


def test_a_stray_dollar_ends_with_its_paragraph():
    document = read("paper.tex", "$x\n\n$a = b$")
    assert maths(document) == ["a = b"]
    assert [str(problem) for problem in document.problems] == ["paper.tex:1: $ is not closed"]


@pytest.mark.parametrize(
    ("definition", "expansion"),
    [
        (r"\newcommand{\f}[1]{(#1)}", "(x)"),
        (r"\newcommand{\f}{a}\renewcommand*\f[1]{(#1)}", "(x)"),
        ("\\newcommand{\\f}[1]% why\n{(#1)}", "(x)"),
        (r"\global\long\def\f#1{(#1)}", "(x)"),
        (r"\let\f=\sin", r"\sin{x}"),
        (r"\DeclareMathOperator*{\f}{tr}", r"\operatorname{tr}{x}"),
        (r"\DeclarePairedDelimiter{\f}{(}{)}", r"\left(x\right)"),
    ],
)
def test_macros(definition, expansion):
    (formula,) = formulas(read("paper.tex", definition + r" $\f{x}$"))
    assert formula.macros.expand(formula.text).replace(" ", "") == expansion


def test_headings_and_prose():
    items = read("paper.tex", "\\section*{On \\emph{A}}\nby~\\cref{e}, % no\n\\textbf{so}").items
    assert items == (Heading("On A", 2), Prose("On A\nby \\eqref{e}, so"))


def test_includes_are_read_in_place(write):
    write("mine.sty", r"\newcommand{\one}{1}")
    write("parts/a.tex", "\n$a$ \\input parts/b \\input{c.tex}")
    write("parts/b.tex", "$b$")
    write("parts/c.tex", r"$\one$")
    document = read(write("main.tex", r"\usepackage{amsmath,mine} $x$ \include{parts/a} $y$"))
    assert maths(document) == ["x", "a", "b", r"\one", "y"]
    assert formulas(document)[1].place().line == 2
    assert formulas(document)[3].macros.expand(r"\one") == "1"
    assert not document.problems


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing", "no such file"),
        ("loop", "no such file"),
        ("main", "it includes itself"),
        ("back", "it includes itself"),
        ("../outside", "outside the project"),
        ("../missing", "outside the project"),
        ("link", "outside the project"),
        ("{folder}/outside.tex", "outside the project"),
        ("binary", "binary"),
    ],
)
def test_a_bad_include_is_reported_and_the_rest_is_read(write, tmp_path, name, cause):
    write("../outside.tex", "$secret$")
    write("back.tex", r"\input{main}")
    write("binary.tex", "\0\1\2")
    (tmp_path / "book/link.tex").symlink_to(tmp_path / "outside.tex")
    (tmp_path / "book/loop.tex").symlink_to("loop.tex")
    document = read(write("main.tex", rf"\input{{{name.format(folder=tmp_path)}}} $a = b$"))
    assert maths(document) == ["a = b"]
    (problem,) = document.problems
    assert cause in problem.message


def test_the_root_is_the_option_or_else_the_work_tree(write, tmp_path):
    write("../shared.tex", "$a$")
    main = write("main.tex", r"\input{../shared}")
    assert maths(read(main)) == []
    assert maths(read(main, root=tmp_path)) == ["a"]
    (tmp_path / ".git").mkdir()
    assert maths(read(main)) == ["a"]


def test_includes_cannot_multiply(write):
    for level in range(20):
        write(f"{level}.tex", rf"\input{{{level + 1}}}" * 2)
    with pytest.raises(Refused, match="includes more than"):
        read("0.tex")
