from dataclasses import replace

import pytest
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from derivations.documents import Finding
from derivations.documents.formats import read
from derivations.documents.source import Formula, Given, Source
from derivations.server.answers import Answers
from derivations.server.checker import Checked, Draft
from derivations.verdicts import Verdict

EVERYTHING = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))


def answers(name, text, **fields):
    """With one finding, on the `= b` of the last formula."""
    document = read(name, text)
    *_, formula = (item for item in document.items if isinstance(item, Formula))
    start = formula.text.index("= b")
    finding = Finding(formula, start, start + 3, Verdict.REFUTED, "no")
    finding = replace(finding, fix_span=(start + 2, start + 3), **fields)
    draft = Draft("uri", 0, Source(name, text), None)
    return Answers(Checked(draft, (finding,), (), document.markup), PositionCodec())


def applied(text, action):
    (edit,) = action.edit.changes["uri"]
    starts = Source("", text).line_starts
    start, end = (starts[at.line] + at.character for at in (edit.range.start, edit.range.end))
    return text[:start] + edit.new_text + text[end:]


@pytest.mark.parametrize("has_rival", [False, True])
def test_the_fix_is_offered_and_preferred_if_it_is_the_only_one(has_rival):
    text = "So\n$a = b$."
    (action,) = answers("a.md", text, fix="-b", has_rival=has_rival).quick_fixes(EVERYTHING)
    assert (applied(text, action), action.is_preferred) == ("So\n$a = -b$.", not has_rival)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "So $a = b$."),
        ("a.md", "---\ntitle: a\n---\nSo $a = b$."),
        ("a.md", "One.\n\nSo\n$$\na = b\n$$"),
        ("a.md", "- One\n\n  > $$a = b$$"),
        ("a.md", "```{math}\n:label: a\n\nx = y\n\na = b\n```"),
        ("a.mdx", "So $a = b$."),
        ("a.tex", "One, and\nso $a = b$."),
        ("a.tex", "\\begin{align}\na = b\n\\end{align}"),
        ("a.rst", "One.\n\nSo\n:math:`a = b`."),
        ("a.rst", ".. math::\n\n   a = b"),
        ("a.rst", ".. math:: a = b"),
    ],
)
def test_the_missing_fact_is_stated_before_the_step(name, text):
    (action,) = answers(name, text, needed_given="b > 0").quick_fixes(EVERYTHING)
    document = read(name, applied(text, action))
    *_, fact, step = (item for item in document.items if isinstance(item, Formula | Given))
    assert (fact.formula.text.strip(), step.text.strip()) == ("b > 0", "a = b")
    assert not document.problems


def test_a_hover_tells_how_the_symbols_were_read():
    found = answers("a.md", "So $a = b$.", readings=("b is a vector, from line 1",))
    for column in (4, 8):
        assert found.hover(lsp.Position(0, column)).contents.value.endswith("from line 1")
    assert found.hover(lsp.Position(0, 10)) is None
