import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event

import pytest

from derivations import DerivationsError, check
from derivations.documents import gathering, rechecking, workers
from derivations.documents.judging import Plan
from derivations.documents.workers import Pool, _Worker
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
    assert check("a.md", "b.md").summary.startswith("1 proved in 1 file; 1 could not be checked")


@pytest.mark.parametrize(("module", "name"), [(gathering, "read"), (rechecking, "covered")])
def test_an_internal_error_costs_one_file(book, monkeypatch, module, name):
    book(a_md="$1 + 1 = 2$", b_md="$1 + 1 = 2$")
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a: 1 / 0 if "a.md" in repr(a[0]) else real(*a))
    report = check(".")
    assert places(report) == [("b.md", "proved")]
    assert "internal error: ZeroDivisionError" in report.problems[0].message


@pytest.fixture(params=["fork", "interpreter"] if sys.platform == "linux" else ["interpreter"])
def kind_of_worker(request, monkeypatch):
    monkeypatch.setattr(workers, "_may_fork", lambda: request.param == "fork")


def test_no_process_is_forked_beside_a_thread():
    with ThreadPoolExecutor(1) as threads:
        assert not threads.submit(workers._may_fork).result()


@pytest.mark.usefixtures("kind_of_worker")
def test_processes_change_nothing(monkeypatch):
    monkeypatch.setattr(rechecking, "_SIGNS_PER_PROCESS", 1)
    alone, shared = (check_json(check(EXAMPLES, jobs=jobs, cache=False)) for jobs in (1, 2))
    assert alone == shared


@pytest.mark.usefixtures("kind_of_worker")
def test_the_relations_of_one_file_are_shared_out(book, monkeypatch):
    """This process holds its first share until a worker has answered one."""
    book(a_md=" ".join(f"${k} + 1 = {k + 1 + k % 2}$" for k in range(1, 9)))
    alone, answered, ask = check_json(check("a.md", jobs=1, cache=False)), Event(), _Worker._ask

    def asked(worker, is_set_up, job):
        answer = ask(worker, is_set_up, job)
        if isinstance(answer, list):
            answered.set()
        return answer

    parent = os.getpid()

    def held(*both, attempt=Plan.attempt):
        return (os.getpid() != parent or answered.wait(60)) and attempt(*both)

    monkeypatch.setattr(Plan, "attempt", held)
    monkeypatch.setattr(_Worker, "_ask", asked)
    monkeypatch.setattr(rechecking, "_RELATIONS_PER_PROCESS", 1)
    assert check_json(check("a.md", jobs=2, cache=False)) == alone
    assert answered.is_set()


@pytest.mark.usefixtures("kind_of_worker")
def test_a_worker_that_dies_costs_one_job(tmp_path):
    """The first job keeps this process busy until the worker has taken the second."""
    flag = tmp_path / "taken"

    def wait():
        while not flag.exists():
            time.sleep(0.01)

    die = partial(exec, f"import os; open({str(flag)!r}, 'w'); os._exit(1)")
    with Pool(2) as pool:
        results = dict(pool.run([wait, die, partial(abs, -1)], 2))
    assert (results[0], type(results[1]), results[2]) == (None, EOFError, 1)


def test_a_script_needs_no_main_guard(book):
    book(
        script_py=f"""from derivations.documents import check, rechecking
rechecking._SIGNS_PER_PROCESS = 1
print(len(check({str(EXAMPLES)!r}, jobs=2).alarms))"""
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "3\n"


def test_data_and_other_formats_are_passed_over_and_named(book):
    book(a_md="$1 + 1 = 2$", vocab_txt="word\n" * 120_000, data_txt="\0\1", paper_docx="")
    report = check(".")
    assert not report.problems
    assert [name.split()[0] for name in report.passed_over] == ["data.txt", "paper.docx"]
    assert report.advice[0].startswith("passed over 2 files")


def test_unknown_commands_are_named(book):
    book(a_md=r"$$\va = \vb = 1$$ $$\vb + 1 = 2$$ $$(1 = 2$$")
    report = check("a.md")
    assert report.unknown_commands == {r"\vb": 3, r"\va": 1}
    assert report.advice[0].startswith(r"unknown commands spoil 3 steps: \vb, \va. List the file")
    assert report.advice[1].startswith("1 step could not be read, first at a.md:1:")


@pytest.mark.parametrize(
    ("display", "count"),
    [
        (r"\mybox{1 + 1 = 3}", 1),
        (r"\mybox{1 + 1 = 3} \\ 1 + 1 = 2", 2),
        (r"\text{1 + 1 = 3}", 1),
        (r"\begin{pmatrix} 1 + 1 = 3 \\ 2 \end{pmatrix}", 1),
        (r"\sum_{i=1}^n P(X = i)", 0),
    ],
)
def test_a_display_with_a_relation_yields_a_finding(book, display, count):
    book(a_md=f"$${display}$$")
    assert len(check("a.md")) == count
