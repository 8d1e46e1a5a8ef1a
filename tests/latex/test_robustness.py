"""No text crashes the reader or keeps it busy: it is read, or refused with a reason."""

import contextlib
import random

import pytest

from derivations.latex import (
    LatexError,
    Macros,
    Scope,
    classify,
    names_in,
    parse,
    read_claim,
    readings,
    slips,
    to_source,
)  # fmt: skip
from derivations.terms import DerivationsError, to_latex, unfold


def words(text):
    return text.split()


ATOMS = words(r"""
    x y w i j n d e f A X I T E 0 1 2 0.5 \pi \sigma \Sigma \delta \mathbf{x} \mathbf{1} \bar{x}
    \mathrm{XW} \mathrm{RSS} \dots \infty x_i x_1 x_n A_{ij} x^{(i)} f' \top \partial \nabla
""")
FORMS = words(r"""
    @+@ @-@ -@ @@ @\,@ @\cdot@ @/@ @\odot@ (@) [@] \{@\} |@| \|@\| \langle@,@\rangle (@,@) @^{@}
    @_{@} @^T @^{-1} @^2 @' @! \frac{@}{@} \sqrt{@} \binom{@}{@} \log@ \exp(@) \max(@,@) \max_{@}@
    f(@) p(@|@) p(@=@) \mathrm{tr}(@) \det@ \mathrm{diag}(@) \mathbb{E}[@] \mathrm{Var}(@|@) \sum@
    \sum_{i=1}^n@ \sum_{@}^{@}@ \sum_{@\in@}@ \sum_{i\ne@}@ \prod_i@ \int_{@}^{@}@dx \int@d@
    \lim_{@\to@}@ \frac{\partial@}{\partial@} \frac{d}{dx}@ \frac{d^2@}{d@^2} \nabla_{@}@ \nabla@
    @+\dots+@ (@,\dots,@) \begin{bmatrix}@&@\\@&@\end{bmatrix}
    \begin{pmatrix}@\\\vdots\\@\end{pmatrix} \begin{cases}@&@>@\\@&\text{otherwise}\end{cases}
    \left.@\right|_{@=@} \mathbb{1}[@<@] \hat{@} \overline{@} \underbrace{@}_{@} \mathbf{@} {@}
    @\pm@ @\%
""")
SIGNS = words(r"= = = = < \ge \ne \in \sim \succ \approx")
NOISE = words(r"""
    { } ( ) | & \\ ^ _ , . = ' \left \right \begin \end \text \quad \frac \def \newcommand # \over
    \Rightarrow \tag \overset \not \substack \sqrt[ \mathbb{R} 求 ² ŷ \ $ % ; :
""")


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return f" {rng.choice(ATOMS)} "
    first, *others = rng.choice(FORMS).split("@")
    return first + "".join(expression(rng, depth - 1) + piece for piece in others)


def relation(rng):
    text = f"{expression(rng, rng.randint(0, 3))} {rng.choice(SIGNS)} {expression(rng, 2)}"
    while rng.random() < 0.25:
        at = rng.randrange(len(text))
        text = f"{text[:at]} {rng.choice(NOISE)} {text[at + rng.randint(0, 3) :]}"
    return text


def exercise(seed):
    """Read three random formulas in every way. The result is the number of readings."""
    rng = random.Random(seed)
    shapes = [r"A, X \in \mathbb{R}^{n \times n}", r"x, w \in \mathbb{R}^n"][: rng.randint(0, 2)]
    *givens, claim = texts = [*shapes, relation(rng), relation(rng), relation(rng)]
    scope, claims = Scope(), []
    try:
        formulas = [parse(text) for text in texts]
    except LatexError:
        return 0
    for formula in formulas:
        scope.observe(formula)
    for formula in formulas:
        for statement in formula.statements:
            assert 0 <= statement.span.start <= statement.span.end <= len(formula.text)
            to_source(statement.chain), names_in(statement.chain, scope)
            for link in statement.chain.links:
                with contextlib.suppress(DerivationsError):
                    claims += [reading.claim for reading in readings(link, scope)]
            for given in classify(statement.chain, scope, statement.qualifiers):
                scope.add(given)
    for given in (shapes, givens[:-1]):
        with contextlib.suppress(DerivationsError):
            claims += read_claim(claim, given)
    for found in claims:
        with contextlib.suppress(DerivationsError):
            to_latex(unfold(found).statement)
    assert all(edit.start <= edit.end for edit in slips(claim, 0, len(claim)))
    return len(claims)


def test_random_formulas_are_read_or_refused():
    assert sum(exercise(seed) for seed in range(120)) > 80


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x" * 20_001, "20,000 characters"),
        ("{" * 50_000, "20,000 characters"),
        ("{" * 9_000 + "x" + "}" * 9_000, "nesting"),
        ("(" * 9_000 + "x" + ")" * 9_000, "nesting"),
        ("-" * 9_000 + "x", "nesting"),
        ("x" + "!" * 9_000, "nesting"),
        ("x" + "^2" * 9_000, "nesting"),
        (r"\sqrt" * 3_000 + " x", "nesting"),
        (r"\sin" * 200 + " x", "nesting"),
        (r"\sum_i" * 100 + " x_i", "nesting"),
        (r"\frac{d}{dx}" * 200 + " x", "nesting"),
        (r"\log -" * 3_000 + " x", "nesting"),
        ("x" + "/x" * 100, "nesting"),
        ("x" * 301, "300 factors"),
        ("9" * 1_001, "1,000 digits"),
        (r"\def\a{\a} \a", "macro"),
        (r"\def\a{\a\a} \a", "macro"),
        (r"\def\a#1{\a{#1#1}} \a x", "macro"),
    ],
    ids=lambda value: value[:20],
)
def test_past_a_limit_the_refusal_names_it(text, reason):
    with pytest.raises(LatexError, match=reason):
        read_claim(text + " = y")


@pytest.mark.parametrize(
    "text",
    ["x" + " + x" * 2_000, "x" * 300, "(" * 30 + "x" + ")" * 30, "|x|" * 300],
    ids=lambda value: value[:20],
)
def test_below_the_limits_a_long_formula_is_read(text):
    assert read_claim(text + " = y")


def test_a_long_chain_of_definitions_is_refused():
    given = [f"a_{{{k}}} = a_{{{k + 1}}} + 1" for k in range(300)]
    with pytest.raises(LatexError, match="nesting"):
        read_claim("a_{0} = 1", given)


def test_learning_from_broken_text_keeps_what_it_can():
    macros = Macros()
    macros.learn(r"\newcommand{\a}{x} \def \let \newcommand{")
    assert macros.expand(r"\a") == "x"
