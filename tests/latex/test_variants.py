"""The shortcuts that screen edits agree with parsing and reading in full."""

import pytest

from derivations import latex
from derivations import terms as t
from derivations.verdicts import decide

SIDES = [
    r"-\frac{1}{2} (y - X w)^T (y - X w) + \lambda \|w\|^2",
    r"\sum_{i=1}^n \left( x_i^2 - 2 \bar{x} x_i \right) - \frac{n - 1}{\sqrt{2 a}}",
    r"\mathbf{A x} + \begin{bmatrix} a - b & 2 \\ c & e^{-x} \end{bmatrix}^{-1}",
    r"\log(1 + \exp(-y_i w^T x_i)) - f'(x - 1)",
]


@pytest.mark.parametrize("text", SIDES)
def test_a_splice_is_what_the_whole_edited_text_parses_to(text):
    splicer = latex.Splicer(latex.parse_side(text, None), text, None)
    edits = list(latex.slips(text, 0, len(text)))
    assert len(edits) > 50
    for edit in edits:
        assert splicer.edited(edit) == latex.parse_side(edit.apply(text), None), edit


def chain(text):
    return latex.parse(text).statements[0].chain


@pytest.fixture
def scope():
    scope = latex.Scope()
    scope.observe(latex.parse(r"r = \mathbf{y} - \mathbf{X} \mathbf{w}"))
    (naming,) = latex.classify(chain(r"r = \mathbf{y} - \mathbf{X} \mathbf{w}"), scope)
    scope.add(naming)
    return scope


def test_a_counterexample_weeds_out_every_variant_but_the_right_one(scope):
    step = r"2 r = 2 \mathbf{y} @ \mathbf{X} \mathbf{w}"
    reading = next(latex.readings(chain(step.replace("@", "+ 2")), scope))
    example = decide(reading.claim).counterexample
    read = reading.variants(chain(step.replace("@", "+ 2")))
    variants = {word: read(chain(step.replace("@", word))) for word in ("+", "-", "- 2")}
    unfolded = {w: t.unfold_all([v], reading.claim.definitions)[0] for w, v in variants.items()}
    refuted = {word for word, statement in unfolded.items() if example.refutes(statement)}
    assert refuted == {"+", "-"}


def test_a_variant_may_not_make_a_matrix_square(scope):
    reading = next(latex.readings(chain(r"r = \mathbf{y} + \mathbf{X} \mathbf{w}"), scope))
    with pytest.raises(t.ShapeError):
        reading.variants(chain(r"r = \mathbf{y}"))(
            chain(r"r = \mathbf{y} + \mathbf{X}^{-1} \mathbf{w}")
        )
