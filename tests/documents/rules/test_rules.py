from derivations.documents import rules
from derivations.documents.formats import read
from derivations.documents.links import links_of
from derivations.documents.narrative import narrate


def misfits(text):
    lines = narrate(read("notes.md", text if "$" in text else f"$${text}$$")).lines
    return list(rules.misfits(links_of(lines), lines))


def test_a_misfit_points_at_the_slip():
    (misfit,) = misfits(r"N = \sum_{i = i}^g n_i")
    assert misfit.link.sign.kind == "="
    assert misfit.side.formula.text[: misfit.span.end].endswith("i = i")
    assert (misfit.message, misfit.suggestion) == ("the sum over i starts at i itself", "1")
    assert not misfits(r"N = \sum_{i = 1}^g n_i")
