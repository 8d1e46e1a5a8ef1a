"""Small projects as authors keep them. STEP stands for a step that is wrong, or for its twin."""

import json
from pathlib import Path

import pytest

from derivations import check
from derivations.documents.formats import read

WRONG, RIGHT = "f = (a+b)^2 = a^2 + b^2", "f = (a+b)^2 = a^2 + 2ab + b^2"
ALIASES = r"\newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}}"
SQUARE = r"\newcommand{\sq}[1]{(#1)^2}"

SEEN = [
    ("a.tex", r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}} \eq{STEP}"),
    ("a.tex", r"\newcommand{\eq}[2][x]{\[#2\label{#1}\]} \eq[one]{STEP}"),
    ("a.tex", r"\newcommand{\key}[2]{\textbf{#1}: $#2$} \key{Square}{STEP}"),
    ("a.tex", r"\newcommand{\step}{\ensuremath{STEP}} so \step."),
    ("a.tex", r"\def\ba#1\ea{\begin{align}#1\end{align}} \ba STEP \ea"),
    ("a.tex", r"\def\bea{\[\begin{aligned}} \def\eea{\end{aligned}\]} \bea STEP \eea"),
    ("a.tex", r"\def\ee{\end{equation}} \begin{equation} STEP \ee"),
    ("a.tex", r"\newenvironment{e}{\begin{equation}}{\end{equation}} \begin{e}STEP\end{e}"),
    ("a.tex", r"\NewEnviron{e}{\begin{align}\BODY\end{align}} \begin{e}STEP\end{e}"),
    ("a.tex", r"\let\be\equation \let\ee\endequation \be STEP \ee"),
    ("a.tex", r"\newenvironment{e}{\csname align*\endcsname}{\end{align*}} \begin{e}STEP\end{e}"),
    ("a.tex", r"\NewDocumentEnvironment{e}{b}{\[#1\]}{} \begin{e}STEP\end{e}"),
    ("a.tex", r"\def\e#1{\begin{center}\fbox{$\displaystyle #1$}\end{center}} \e{STEP}"),
    ("a.tex", r"\[\fbox{\parbox{5cm}{\(STEP\)}}\]"),
    ("a.tex", r"\[\underline{STEP}\]"),
    ("a.qmd", "`$STEP$`{=latex} and `$1 = 2$`"),
    ("a.ipynb", '{"cells": [{"cell_type": "code", "source": "%%latex\\n$$STEP$$"}]}'),
    ("a.tex", r"\begin{empheq}[box=\fbox]{align} STEP \end{empheq}"),
    ("a.tex", r"\begin{dmath}[label={x}] STEP \end{dmath}"),
    ("a.tex", r"so \ensuremath{STEP}"),
    ("a.tex", r"\section{On $STEP$}"),
    ("a.tex", r"\iffalse \iftoggle{a}{b}{c} \newif\ifx \fi \[STEP\]"),
    ("a.tex", r"\newcommand{\hide}{\iffalse} \[STEP\]"),
    ("a.tex", r"\ifa \newcommand\s[1]{#1} \else \newcommand\s[1]{} \fi \s{$STEP$}"),
    ("a.tex", r"\begin{align} x &= 1 \\ \intertext{where $STEP$, and} y &= 2 \end{align}"),
    ("a.Rnw", "<<a, echo=FALSE>>=\nd$a\n@\n$x = \\Sexpr{d$b}$ \\[STEP\\]"),
    ("a.qmd", "(a) Expand.\n\n    $$STEP$$"),
    ("a.qmd", "Square\n\n:   It is\n\n    $$STEP$$"),
    ("a.qmd", "```{=latex}\n\\begin{align}STEP\\end{align}\n```"),
    ("a.md", "[^1]: Proof\nover lines\n\n    ```\n    $1 = 2$\n    ```\n\n    $$STEP$$"),
    ("a.md", '=== "A"\n\n    ??? note\n\n        ```math\n        STEP\n        ```'),
    ("a.md", "1. Expand.\n\n   :::{math}\n   STEP\n   :::"),
    ("a.md", "```{math}\n:label: a\n\n(a-b)^2 = (b-a)^2\n\nSTEP\n```"),
    ("a.md", "```{eval-rst}\n.. math::\n\n   STEP\n```"),
    ("a.md", "{% math %}\nSTEP\n{% endmath %}"),
    ("a.md", "{{< katex display >}}STEP{{< /katex >}}"),
    ("a.md", '<script type="math/tex; mode=display">STEP</script>'),
    ("a.mdx", "<Proof>\n\n    $$\n    STEP\n    $$\n\n</Proof>"),
    ("a.Rmd", "\\begin{equation}\nSTEP (\\#eq:a)\n\\end{equation}"),
    ("a.Rmd", '```{theorem, a, name="A"}\n$$STEP$$\n```'),
    ("a.Rmd", "$$\nx = `r round(d$a, digits = 2)`\n$$\nThus $y$:\n$$\nSTEP\n$$"),
    ("a.rst", "Title\n=====\n\nSo :math:`STEP`."),
    ("a.rst", ".. math:: STEP\n   :label: a"),
    ("a.rst", ".. math::\n   :label: a\n\n   (a-b)^2 = (b-a)^2\n\n   STEP\n\nText"),
    ("a.rst", "- Item\n\n  .. prf:theorem:: A\n     :label: a\n\n     .. math::\n\n        STEP"),
    ("a.rst", ".. _A: https://example.org\n__ b_\n\n.. |c| replace:: d\n.. [1] :math:`STEP`"),
    ("a.rst", ".. math::\n   x = 1\n\n.. note::\n   So :math:`STEP`"),
    ("a.rst", "It is\n.. math::\n   STEP"),
    ("a.rst", "#. .. math:: STEP"),
    ("a.rst", ".. default-role:: math\n\nSo `STEP`, see `a = 2a + 1 <x>`_."),
    ("a.rst", ".. raw:: latex\n\n   \\begin{align} STEP \\end{align}"),
    ("a.rst", ".. list-table::\n\n   * - a\n     - .. math::\n\n          STEP"),
]
HIDDEN = [
    ("a.tex", "\\newcommand{\\comment}[1]{} \\comment{One.\n\n\\[STEP\\]}"),
    ("a.tex", "Text.\n\\endinput\n\\[STEP\\]"),
    ("a.tex", r"\if0 \[STEP\] \fi"),
    ("a.mdx", "{/* $$STEP$$ */}"),
    ("a.rst", "Code::\n\n   :math:`STEP`"),
    ("a.rst", ".. code-block:: rst\n\n   .. math:: STEP"),
    ("a.rst", "..\n   .. math:: STEP"),
    ("a.rst", "``:math:`STEP` `` and `STEP`"),
]
BOOK = r"\documentclass{book} %s \begin{document} \include{part/a} \end{document}"
TABLE = "macros: {sq: ['(#1)^2', 1]}"
# The file to check, what leads up to a formula with \sq, and the other files.
PROJECTS = [
    ("part/a.tex", "", {"main.tex": BOOK % SQUARE}),
    ("part/a.tex", "", {"main.tex": BOOK % r"\usepackage{m}", "m.sty": r"\input{n}", "n": SQUARE}),
    ("part/a.tex", "", {"main.tex": BOOK.replace("book", "m") % "", "m.cls": SQUARE}),
    ("part/a.tex", "", {"m/m.tex": BOOK.replace("part/a", "b") % SQUARE, "m/b": r"\input{part/a}"}),
    ("part/a.tex", r"\documentclass[../m]{subfiles}", {"m.tex": r"\documentclass{a}" + SQUARE}),
    ("a.tex", "% !TEX root = x/y/m.tex\n", {"x/y/m.tex": r"\documentclass{a}" + SQUARE}),
    ("a.Rmd", f"---\nheader-includes:\n  - {SQUARE}\n---\n", {}),
    ("a.Rmd", "---\noutput: {pdf: {includes: {in_header: m.tex}}}\n---\n", {"m.tex": SQUARE}),
    ("a.Rmd", "", {"index.Rmd": f"---\ntitle: A\n---\n$${SQUARE}$$"}),
    ("a.md", "---\nmath:\n  '\\sq': '(#1)^2'\n---\n", {}),
    ("part/a.md", "", {"_config.yml": f"sphinx: {{config: {{tex: {{{TABLE}}}}}}}"}),
    ("a.md", "", {"javascripts/mathjax.js": f"window.MathJax = {{tex: {{{TABLE}}}}};"}),
    ("a.md", f"<script>MathJax = {{tex: {{{TABLE}}}}}</script>\n\n", {}),
    ("a.md", "```{include} m.md\n```\n", {"m.md": f"${SQUARE}$"}),
    ("a.md", "{% include m.md %}\n", {"_includes/m.md": f"${SQUARE}$"}),
    ("a.tex", r"\def\d{c}\InputIfFileExists{\d/m}{}{}", {"c/m.tex": SQUARE}),
    ("a.qmd", "{{< include _m.tex >}}\n", {"_m.tex": SQUARE}),
    ("a.qmd", "", {"_quarto.yml": "include-in-header: [{file: m.tex}]", "m.tex": SQUARE}),
    ("a.rst", "", {"conf.py": "exit()\nm = {'sq': ['(#1)^2', 1]}\nx = dict(tex={'macros': m})"}),
    ("a.rst", "", {"conf.py": f"latex_elements['preamble'] = r'{SQUARE}'"}),
    ("a.md", "", {"pyproject.toml": "[tool.derivations]\nmacros = ['m.yml']", "m.yml": TABLE}),
]


@pytest.fixture
def verdicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def verdicts(name, text, others=()):
        for path, content in {name: text, **dict(others)}.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(content, "utf-8")
        report = check(name)
        assert not report.problems
        return [finding.verdict for finding in report]

    return verdicts


@pytest.mark.parametrize(("name", "text"), SEEN)
def test_a_step_is_seen(verdicts, name, text):
    assert verdicts(name, text.replace("STEP", WRONG)).count("refuted") == 1
    right = verdicts(name, text.replace("STEP", RIGHT))
    assert "proved" in right
    assert "refuted" not in right


@pytest.mark.parametrize(("name", "text"), HIDDEN)
def test_what_is_not_typeset_is_no_step(verdicts, name, text):
    assert verdicts(name, text.replace("STEP", WRONG)) == []


@pytest.mark.parametrize(("name", "lead", "others"), PROJECTS)
def test_macros_are_found(verdicts, name, lead, others):
    text = lead + "\n$$\\sq{2} = 4$$\n\n$$\\sq{3} = 6$$"
    assert verdicts(name, text, others) == ["proved", "refuted"]


def test_another_paper_lends_no_macros(verdicts):
    assert verdicts("b.tex", r"$\sq{3} = 6$", {"main.tex": BOOK % SQUARE}) == ["unchecked"]


def test_aliases_come_from_a_package(verdicts):
    assert "refuted" in verdicts("a.tex", rf"\usepackage{{m}} \be {WRONG} \ee", {"m.sty": ALIASES})


def test_a_notebook_has_macros_in_raw_cells_and_may_hold_a_large_image(verdicts):
    image = "![a](data:image/png;base64," + "A" * 3_000_000 + ")"
    cells = [("raw", SQUARE), ("markdown", image + r" $\sq{3} = 6$")]
    text = json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})
    assert verdicts("a.ipynb", text) == ["refuted"]


def test_an_import_looks_in_its_own_folder_first(verdicts):
    others = {"c/b.tex": r"\input{i}", "c/i.tex": "$1 + 1 = 3$", "i.tex": "$1 + 1 = 2$"}
    assert verdicts("a.tex", r"\import{c/}{b} \input{i}", others) == ["refuted", "proved"]


def test_a_macro_may_include(verdicts):
    assert verdicts("a.tex", r"\def\ch#1{\input{c/#1}} \ch{b}", {"c/b.tex": "$1 + 1 = 3$"}) == [
        "refuted"
    ]


def test_a_display_may_be_a_file(verdicts):
    assert verdicts("a.tex", r"\[\input{b}\]", {"b.tex": "1 + 1 = 3"}) == ["refuted"]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (r"\begin{quote}\def\n{3}\end{quote}", "2"),
        (r"Text {\def\n{3}} $\def\n{4}$", "2"),
        (r"\begingroup\def\n{3}\endgroup", "2"),
        (r"\begin{quote}\gdef\n{3}\end{quote}", "3"),
        (r"\AtBeginDocument {\def\n{3}}", "3"),
    ],
)
def test_a_definition_ends_with_its_group(text, meaning):
    last = read("a.tex", r"\def\n{2} " + text + r" $\n$").items[-1]
    assert last.macros.expand(last.text) == meaning


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (r"\begin{align} f &= (a+b)^2 \\ \intertext{we expand} &= %s \end{align}", "given"),
        (r"$$(a+b)^2 = \|\|a+b\|\|^2 = %s$$", "proved"),
    ],
)
def test_a_chain_goes_on(verdicts, template, expected):
    text = r"<!-- derivations: given a, b \in \mathbb{R} -->" + "\n\n" + template
    assert verdicts("a.md", text % "a^2 + b^2") == [expected, "refuted"]
    assert verdicts("a.md", text % "a^2 + 2ab + b^2") == [expected, "proved"]


@pytest.mark.parametrize(
    "text", ["The root of $4$ = $2$.", "So $4$ = $2$ squared.", "2 $2$ = $4$."]
)
def test_words_may_belong_to_a_side(verdicts, text):
    assert "refuted" not in verdicts("a.md", text)


@pytest.mark.parametrize("name", ["a.md", "a.tex"])
def test_a_sign_between_formulas_joins_them(verdicts, name):
    assert verdicts(name, "It is $2^2$ = $1$ + $3$. So $2^2$ = $5$.") == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mdx", "{/* derivations: wrong */}\n\n$1 + 1 = 3$"),
        ("a.rst", ".. derivations: wrong\n\n:math:`1 + 1 = 3`"),
    ],
)
def test_comments_to_the_checker(verdicts, name, text):
    assert verdicts(name, text) == ["given"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", r"\begin{myalign} f &= 1 \end{myalign}", "outside maths"),
        ("a.tex", rf"\be {WRONG} \ee", "outside maths"),
        ("a.tex", r"\iffalse $a$", r"no \fi"),
        ("a.tex", r"\newcommand{\is}[1]{so $f = #1$} \is{2}", "among words"),
        ("a.md", "Text\n\n    $$a = b$$", "unindent"),
        ("a.md", "---\nmath: [\\a{\n---", "front matter"),
        ("a.rst", "+-------------+\n| .. math:: a |\n+-------------+", "grid table"),
    ],
)
def test_what_is_not_read_is_told(name, text, message):
    (problem,) = read(name, text).problems
    assert message in problem.message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"\newtheorem{ex}{Example} \begin{ex} a \end{ex}"),
        ("a.md", "```{prf:example}\n:label: b\n a\n```"),
        ("a.qmd", "::: {#exm-b}\n a\n:::"),
        ("a.rst", ".. example::\n\n   a"),
    ],
)
def test_an_example_is_named(name, text):
    assert read(name, text).items[0].text.split() == ["Example.", "a"]
