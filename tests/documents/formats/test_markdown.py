import pytest

from derivations.documents.formats import read
from derivations.documents.source import Formula, Given, Heading, Prose


def formulas(text, name="notes.md"):
    return [item for item in read(name, text).items if isinstance(item, Formula)]


def maths(text, name="notes.md"):
    return [" ".join(formula.text.split()) for formula in formulas(text, name)]


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("so $a = b$.", False),
        ("so $ a = b $ holds", False),
        ("所以$a = b$，即", False),
        ("so $a =\nb$.", False),
        ("so $`a = b`$.", False),
        (r"so \(a = b\).", False),
        (r"so \\(a = b\\).", False),
        ("so {math}`a = b`.", False),
        ("so $$a = b$$ in a sentence", False),
        ("| x | $a = b$ |\n|---|---|", False),
        ("# About $a = b$", False),
        ("$$a = b$$", True),
        ("text\n$$\na\n=\nb\n$$\nmore", True),
        ("$$\n\n    a = b\n\n$$", True),
        (r"\[a = b\]", True),
        (r"\\[a = b\\]", True),
        ("\\begin{align*}\na = b\n\\end{align*}", True),
        (r"\begin{alignat}{2} a = b \end{alignat}", True),
        ("```math\na = b\n```", True),
        ("~~~ math\n$$a = b$$\n~~~", True),
        ("```{math}\n:label: one\n\na = b\n```", True),
        ("```{math} a = b\n```", True),
        (":::{math}\na = b\n:::", True),
        ("````{note}\n```math\na = b\n```\n````", True),
        ("```{prf:theorem} Title\n$$a = b$$\n```", True),
        ("::: {.callout-note}\n$$a = b$$\n:::", True),
        ("!!! note\n\n    So\n\n    $$a = b$$", True),
        ("> $$\n> a =\n> b\n> $$", True),
        ("So we get\n> $$\n> a =\n> b\n> $$", True),
        ("1. item\n\n    ```math\n    a = b\n    ```", True),
        ("<details>\n<summary>Proof</summary>\n\n$$a = b$$\n</details>", True),
        ("---\n\n$$a = b$$\n\n---", True),
        ("$$a = b % a remark\n$$", True),
    ],
)
def test_delimiters(text, display):
    assert maths(text) == ["a = b"]
    (formula,) = formulas(text)
    place = formula.place()
    assert formula.display == display
    assert text.split("\n")[place.line - 1][place.column - 1] == "a"


@pytest.mark.parametrize(
    "text",
    [
        "`$1 = 2$`",
        "``a ` $1 = 2$``",
        "```python\nx = '$1 = 2$'\n```",
        "```latex\n$$1 = 2$$\n```",
        "```{python}\n'$1 = 2$'\n```",
        "```{r, echo=FALSE}\na$b = c$d\n```",
        "```{code-cell} ipython3\n'$1 = 2$'\n```",
        "````markdown\n```math\n1 = 2\n```\n````",
        "text\n\n    echo $1 = 2$",
        "text\n\n    $$1 = 2$$",
        "---\ntitle: $1 = 2$\n---",
        "+++\ntitle = '$1 = 2$'\n+++",
        "<!-- $1 = 2$\n\n$$1 = 2$$ -->",
        "<pre>$1 = 2$</pre> <code class='x'>$1 = 2$</code>",
        "{% comment %}$1 = 2${% endcomment %}",
        "[link](https://example.org/$a=1$)",
        "It costs $5 and $10.",
        "From $5-$10, or $3/$4.",
        "So $5 + $3 = $9.",
        "So 5$ + 3$ = 9$.",
        "It is $5 for x = 3 and $6 otherwise.",
        "价格是$5，折扣后$4。",
        r"It costs \$1 = 2\$.",
        "A stray $ sign.",
        "A stray $$ pair.",
        "An open \\( bracket.",
        "Set $HOME and `$PATH`.",
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_what_is_no_maths_does_not_derail_the_rest(text, gap):
    gap = "\n\n" if "\n" in text else gap
    assert maths(f"{text}{gap}Then $a = b$ and\n\n$$c = d$$") == ["a = b", "c = d"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a$$b$", ["a", "b"]),
        ("the $2$nd and $n$th", ["2", "n"]),
        (r"$x \text{ if $y$ is} = z$", [r"x \text{ if $y$ is} = z"]),
        ("$$\na\n> b\n+ c\n$$", ["a > b + c"]),
        ("$$a = b\n> 0$$", ["a = b > 0"]),
        ("> $$a\n> > b$$", ["a > b"]),
        ("> > ```math\n> > a\n> > ```", ["a"]),
        ("$x = 1 and then $y = 2$", ["y = 2"]),
        ("$$a = b\n\nand then we get\n\n$$c = d$$", ["c = d"]),
        (r"$w\_j^\* = \sum\_{i} x$", [r"w _j^ * = \sum _{i} x"]),
        (r"$\operatorname{Gini\_index}$", [r"\operatorname{Gini\_index}"]),
        (r"$\begin{matrix} a \\\\ b \end{matrix}$", [r"\begin{matrix} a \\ b \end{matrix}"]),
        (r"$x \in \\{0, 1\\}$", [r"x \in \{0, 1 \}"]),
        (r"$$a = \frac12 \\{b} = c$$", [r"a = \frac12 \\{b} = c"]),
        (r"\\(\\pi &lt; 4\\)", [r"\pi < 4"]),
        (r"$E\[x + y\]$", ["E [x + y ]"]),
        (r"$$x=1\\y=2$$", [r"x=1\\y=2"]),
        (r"\[a \\[2pt] = b\]", [r"a \\[2pt] = b"]),
    ],
)
def test_hard_cases(text, expected):
    assert maths(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "$$a = b$$\n:eqlabel:`eq-one`\n\nBy :eqref:`eq-one`",
        "$$a = b$$ {#eq-one}\n\nBy @eq-one",
        "$$a = b$$ (eq-one)\n\nBy {eq}`eq-one`",
        "```{math}\n:label: eq-one\na = b\n```\nBy \\eqref{eq-one}",
    ],
)
def test_labels_and_references(text):
    *_, formula, prose = read("notes.md", text).items
    assert (formula.label, prose.text.strip()) == ("eq-one", r"By \eqref{eq-one}")


def test_prose_loses_its_markup():
    items = read("notes.md", "## Title\n\nA **[symmetric](/D/sym)** matrix").items
    assert items == (Heading("Title", 2), Prose("Title\n\nA symmetric matrix"))


def test_plain_text_has_numbered_headings_and_no_indented_code():
    items = read("notes.txt", "x\n\n1.2.3 Lines\n\n# a comment\n\n    so $a = b$").items
    assert [item.level for item in items if isinstance(item, Heading)] == [3]
    assert items[-1].text == "a = b"


def test_a_macro_holds_from_its_definition_on():
    text = r"$\v$ $\newcommand{\v}{a}$ $\v$ \renewcommand{\v}{b} $\v$"
    assert [formula.macros.expand(r"\v") for formula in formulas(text)] == [r"\v", "a", "a", "b"]


@pytest.mark.parametrize("fact", ["A = A^T", "$A = A^T$"])
def test_a_comment_states_a_fact(fact):
    (item,) = read("notes.md", f"<!-- derivations: given {fact} -->").items
    assert isinstance(item, Given)
    assert item.formula.text.strip() == "A = A^T"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n<!-- derivations: ignor -->", "unknown directive 'ignor'"),
        ("\n<!-- derivations: given A = ( -->", "cannot read the fact 'A = ('"),
        ("\n<!-- derivations: given A is square -->", "cannot read the fact"),
        ("\n$$ a = b", "$$ is not closed"),
        ("\n\\begin{align} a = b", r"\begin{align} is not closed"),
    ],
)
def test_problems(text, message):
    (problem,) = read("notes.md", text).problems
    assert str(problem).startswith(f"notes.md:2: {message}")
