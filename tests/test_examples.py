from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from derivations import check

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(("name", "proofs"), [("least-squares.md", 5), ("tour.ipynb", 2)])
def test_the_right_examples_are_proved(name, proofs):
    counts = {verdict: n for verdict, n in check(EXAMPLES / name).counts.items() if n}
    assert (set(counts), counts["proved"]) == ({"proved", "given"}, proofs)


def test_the_slips_are_found():
    alarms = [(alarm.place.line, alarm.verdict) for alarm in check(EXAMPLES / "slips.md").alarms]
    assert alarms == [(15, "refuted"), (19, "refuted"), (36, "ill-formed")]


def test_the_notebook_runs_and_shows_typeset_maths():
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    *typeset, numbers = (cell.outputs[-1].data for cell in notebook.cells if "outputs" in cell)
    for data in typeset:
        assert "$" in data.get("text/markdown", data.get("text/latex"))
    assert "'w'" in numbers["text/plain"]
