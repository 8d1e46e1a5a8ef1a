import pytest

from derivations import Verdict
from derivations.documents import Finding, Report
from derivations.documents.source import Document, Formula, Problem, Source
from derivations.latex import Macros


@pytest.fixture
def report_of():
    """A report of one finding, on the part of `text` between « and »."""

    def report(text, path="a.md", cell=None, problem=None, prose="", **fields):
        start, end = text.index("«"), text.index("»") - 1
        text = text.replace("«", "").replace("»", "")
        formula = Formula(text, True, Macros(), Source(path, text, cell), 0)
        fields = {"verdict": Verdict.REFUTED, "message": "no"} | fields
        problems = (Problem(path, problem),) if problem else ()
        document = Document(path, (formula,), page=(prose, formula))
        return Report((Finding(formula, start, end, **fields),), problems, 1, (), (), (document,))

    return report
