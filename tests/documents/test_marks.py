import pytest

from derivations import check

WRONG = "2 + 2 = 5"
ROWS = "\\begin{{align}}{}\n1 + 1 &= 3 \\\\{}\n2 + 2 &= 5\n\\end{{align}}{}"
IGNORE = " % derivations: ignore"


@pytest.mark.parametrize(
    ("name", "text", "verdicts"),
    [
        ("a.md", f"<!-- derivations: ignore -->\nFor $x$,\n$${WRONG}$$\n$${WRONG}$$", "ur"),
        ("a.md", f"$${WRONG}$$\n\n${WRONG}$ <!-- derivations: ignore -->\n\n${WRONG}$", "rur"),
        ("a.md", f"<!-- derivations: wrong, as we will see -->\n\n$${WRONG}$$", "g"),
        ("a.md", f"% derivations: ignore\n```math\n{WRONG}\n```", "u"),
        ("a.md", f"`<!-- derivations: ignore -->` ${WRONG}$", "r"),
        ("a.tex", "% derivations: ignore\n" + ROWS.format("", "", ""), "uu"),
        ("a.tex", ROWS.format(IGNORE, "", ""), "uu"),
        ("a.tex", ROWS.format("", IGNORE, ""), "ur"),
        ("a.tex", ROWS.format("", "\n" + IGNORE, ""), "ru"),
        ("a.tex", ROWS.format("", "", IGNORE) + f"\n${WRONG}$", "uur"),
    ],
)
def test_what_a_mark_covers(tmp_path, name, text, verdicts):
    (tmp_path / name).write_text(text)
    assert "".join(finding.verdict[0] for finding in check(tmp_path / name)) == verdicts


def test_a_right_step_marked_as_wrong_is_pointed_out(tmp_path):
    (tmp_path / "a.md").write_text("<!-- derivations: wrong -->\n$2 + 2 = 4$")
    (problem,) = check(tmp_path).problems
    assert (problem.line, problem.message) == (2, "this step is marked as wrong, but it is proved")
