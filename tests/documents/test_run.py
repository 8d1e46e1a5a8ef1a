import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from derivations import DerivationsError, check
from derivations.documents import run, workers
from derivations.documents.formats import read
from derivations.reports.machine import check_json

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)

    return write


def places(report):
    return [(finding.place.path, finding.verdict) for finding in report]


def test_an_included_file_is_judged_once_and_in_its_context(book):
    main = r"\newcommand{\two}{2} \input{a}"
    book(a_tex=r"$1 + 1 = \two$", main_tex=main, other_tex=main)
    report = check(".", "a.tex")
    assert (places(report), report.files) == ([("a.tex", "proved")], 3)


def test_files_that_include_each_other_are_still_checked(book):
    book(a_tex=r"$1 + 1 = 2$ \input{b}", b_tex=r"$1 + 1 = 3$ \input{a}")
    assert places(check(".")) == [("a.tex", "proved"), ("b.tex", "refuted")]


def test_settings(book):
    book(
        pyproject_toml="""[tool.derivations]
            exclude = ["draft*"]
            macros = ["macros.sty"]
            given = ['k = \\three']""",
        macros_sty=r"\newcommand{\three}{3}",
        a_md=r"$$k^2 + \three = 12$$",
        b_tex=r"\input{draft.md}",
        draft_md="$1 + 1 = 3$",
    )
    assert places(check(".")) == [("a.md", "proved")]
    assert "excludes it" in check("draft.md").problems[0].message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("excludes = []", "no key 'excludes'"),
        ("given = 'x'", "list of strings"),
        ("macros = ['../m.tex']", "outside the project"),
        ("given = [", "pyproject.toml: "),
    ],
)
def test_bad_settings_name_their_cause(book, line, cause):
    book(pyproject_toml=f"[tool.derivations]\n{line}", a_md="")
    with pytest.raises(DerivationsError, match=cause):
        check(".")


def test_a_link_out_of_the_project_is_not_followed(book):
    Path("a.md").symlink_to(EXAMPLES / "slips.md")
    report = check(".")
    assert (len(report), len(report.problems)) == (0, 1)


def test_a_missing_file_is_an_error_alone_and_a_problem_among_others(book):
    book(a_md="$1 + 1 = 2$")
    with pytest.raises(DerivationsError, match=r"b\.md: no such file"):
        check("b.md")
    assert check("a.md", "b.md").summary == "1 proved in 1 file; 1 could not be checked"


@pytest.mark.parametrize(("module", "name"), [(run, "read"), (workers, "judge")])
def test_an_internal_error_costs_one_file(book, monkeypatch, module, name):
    book(a_md="$1 + 1 = 2$", b_md="$1 + 1 = 2$")
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a: 1 / 0 if "a.md" in repr(a[0]) else real(*a))
    report = check(".")
    assert places(report) == [("b.md", "proved")]
    assert "internal error: ZeroDivisionError" in report.problems[0].message


def test_processes_change_nothing(monkeypatch):
    monkeypatch.setattr(run, "_SIGNS_PER_PROCESS", 1)
    assert check_json(check(EXAMPLES, jobs=2)) == check_json(check(EXAMPLES, jobs=1))


def test_a_worker_that_dies_costs_one_document():
    class Fatal:
        def __reduce__(self):
            return sys.exit, (1,)

    good = read("good.md", "$1 + 1 = 2$")
    bad = replace(good, path="bad.md", items=(Fatal(),) * 9)
    outcomes = dict(workers.judge_in_parallel([good, bad], 1))
    assert (outcomes[0][0].verdict, outcomes[1].refused) == ("proved", True)


def test_a_script_needs_no_main_guard(book):
    book(
        script_py=f"""import derivations.documents.run as run
run._SIGNS_PER_PROCESS = 1
print(len(run.check({str(EXAMPLES)!r}, jobs=2).alarms))"""
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "3\n"
