"""Notation is read as its author means it: each true claim is proved, and its false twin is not."""

import contextlib
from dataclasses import replace
from pathlib import Path

import pytest

from derivations.latex import (
    DoubtfulShape,
    LatexError,
    Scope,
    classify,
    parse,
    read_claim,
    read_given,
    read_term,
    readings,
)  # fmt: skip
from derivations.terms import DerivationsError, ShapeError, to_latex, unfold
from derivations.verdicts import Verdict, decide, prove
from derivations.verdicts.meanings import decide_meant

SQUARE = [r"A, B \in \mathbb{R}^{n \times n}", r"x, y \in \mathbb{R}^n"]


def table(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    for line in (line for line in lines if not line.startswith("#")):
        context, true, false = line.split(" ; ")
        items = [] if context == "-" else context.split(" & ")
        given = [text for item in items for text in (SQUARE if item == "M" else [item])]
        yield pytest.param(given, true, false, id=true[:50])


def in_document(context, step):
    scope = Scope()
    formulas = [parse(text.lstrip("~")) for text in (*context, step)]
    for formula in formulas:
        scope.observe(formula)
    for text, formula in zip(context, formulas, strict=False):
        for given in [] if text[0] == "~" else classify(formula.statements[0].chain, scope):
            scope.add(given)
    return list(readings(formulas[-1].statements[0].chain, scope))


def verdict_in_document(context, step):
    try:
        return decide_meant(in_document(context, step))[0].verdict
    except DerivationsError as error:
        return str(error)


@pytest.mark.parametrize(("given", "true", "false"), list(table("claims.txt")))
def test_a_claim_is_read_as_meant(given, true, false):
    assert prove(true, given).verdict == Verdict.PROVED
    assert prove(false, given).verdict.is_alarm


@pytest.mark.parametrize(("context", "right", "wrong"), list(table("steps.txt")))
def test_a_step_of_a_document_is_read_as_meant(context, right, wrong):
    assert verdict_in_document(context, right) == Verdict.PROVED
    assert verdict_in_document(context, wrong) != Verdict.PROVED


@pytest.mark.parametrize(
    ("given", "true", "false"),
    # A conditional density prints with its signature in its name, which is not for reading back.
    [case for case in table("claims.txt") if r"\mid" not in case.id],
)
def test_printing_and_reading_back_keeps_the_verdict(given, true, false):
    for text in (true, false):
        with contextlib.suppress(ShapeError):
            claim = read_claim(text, given)[0]
            printed = to_latex(claim.statement)
            again = replace(read_claim(printed, given)[0], facts=claim.facts)
            assert decide(again).verdict == decide(claim).verdict, printed


@pytest.mark.parametrize(
    "claim",
    [
        r"1 + 3 + \dots + n = n",
        r"1 - 2 + 3 - \dots + n = n",
        r"1 + 2 + 4 + \dots + n = n",
        r"1 + 2 + 4 + \dots + 2n = n",
        r"x_1 + y_2 + \dots + z_n = 0",
        r"1 + t + t^2 + \dots = 1",
        r"x2 = 2x",
        r"A^{1/3} = A",
        r"\int x \, dx = x^2 / 2",
        r"\max_t t = 1",
        r"x = y + \text{const}",
        r"a = 1 \text{ or } b = 2",
    ],
)
def test_what_is_not_clear_is_not_guessed(claim):
    assert prove(claim, SQUARE).verdict == Verdict.UNCHECKED


def test_a_shape_error_names_both_shapes_and_their_declarations():
    given = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n"]
    with pytest.raises(ShapeError) as caught:
        read_claim(r"X (2 y) = y", given)
    assert str(caught.value) == (
        f"cannot multiply n × d by n × 1: X is n × d; 2 y is n × 1 (from {given[0]}, {given[1]})"
    )


def test_an_index_that_escapes_its_sum_is_ill_formed():
    with pytest.raises(ShapeError, match="index i is used outside"):
        read_claim(r"\sum_{i=1}^n x_i y_i = x_i \sum_{i=1}^n y_i")
    assert read_claim(r"p_i = \frac{x_i}{\sum_{i=1}^n x_i}")


def test_a_mismatch_of_inferred_shapes_is_only_doubtful():
    with pytest.raises(DoubtfulShape):
        in_document([], r"\mathbf{x} \mathbf{y} = \mathbf{y}")
    with pytest.raises(ShapeError):
        in_document([r"B \in \mathbb{R}^{m \times k}"], "B B = B")


def test_a_reading_tells_what_it_assumed():
    context = [r"z = \unknown", r"w > \unknown"]
    first, *_ = in_document(context, r"w^T w + f(z) = 1")
    assert "w" in first.guessed
    assert {"f", "z"} <= first.opaque
    assert len(first.dropped) == 2


def test_an_error_in_a_given_points_into_that_given():
    with pytest.raises(LatexError) as caught:
        read_claim("a = 1", [r"a = 2 + \dots"])
    assert caught.value.text == r"a = 2 + \dots"


@pytest.mark.parametrize("given", [["a = b", "b = a"], ["a = b", "a = 1"], ["a = 2a - b"]])
def test_circular_and_repeated_definitions_are_equations(given):
    assert unfold(read_claim("a = b", given)[0]).facts


def test_an_expression_is_read_in_a_scope():
    scope = read_given(SQUARE)
    assert read_term(r"x y^T + I", scope).shape == ("n", "n")
    with pytest.raises(LatexError, match="one expression"):
        read_term("x = y", scope)


@pytest.mark.parametrize(
    ("given", "claim"),
    [(r"x_i > 0, \quad i = 1, \dots, n", "x_{n+1} > 0"), (r"x_i = 1 \quad i \ne j", "x_j = 1")],
)
def test_a_given_holds_only_within_its_qualifier(given, claim):
    assert prove(claim, [given]).verdict != Verdict.PROVED
