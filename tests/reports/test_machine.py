from derivations import Verdict
from derivations.reports.machine import check_json, github, sarif


def test_json_counts_from_one(report_of):
    (finding,) = check_json(report_of("x\na «= b\n+ c» ", cell=3))["findings"]
    keys = ["path", "cell", "line", "column", "end_line", "end_column", "verdict", "message"]
    assert [finding[key] for key in keys] == ["a.md", 3, 2, 3, 3, 4, "refuted", "no"]


def test_annotations_escape_their_text(report_of):
    report = report_of("a «= b»", path="a,b:c.md", message="5%\n::stop", fix="c")
    assert github(report).split("\n") == [
        "::error file=a%2Cb%3Ac.md,title=refuted,line=1,endLine=1,col=3,endColumn=5"
        "::a,b:c.md:1:3: 5%25%0A\ufffd:stop%0Afix (proved): c",
        "1 refuted in 1 file; 0 of 1 claim proved",
    ]


def test_a_notebook_names_its_cell_in_the_message(report_of):
    report = report_of("\na «= b»", path="a.ipynb", cell=3)
    assert github(report).startswith("::error file=a.ipynb,title=refuted::a.ipynb:cell 3:2:3: no")


def test_sarif(report_of):
    log = sarif(report_of("a «= b»", path="my notes.md", fix="x^{0}", problem="unclosed"))
    (run,) = log["runs"]
    (result,) = run["results"]
    assert log["version"] == "2.1.0"
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["message"] == {"text": "no\nfix (proved): x^{{0}}"}
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes.md"},
        "region": {"startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 6},
    }
    assert result["partialFingerprints"]["primaryLocationLineHash"].endswith(":1")
    for rule in run["tool"]["driver"]["rules"]:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert run["invocations"][0]["toolExecutionNotifications"][0]["level"] == "warning"


def test_paths_count_from_the_root_of_the_repository(report_of, tmp_path, monkeypatch):
    for folder in (".git", "book"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "book")
    report = report_of("a «= b»")
    assert github(report).startswith("::error file=book/a.md,")
    assert "'uri': 'book/a.md'" in str(sarif(report))


def test_doubts_are_shown_on_request(report_of):
    report = report_of("a «= b»", verdict=Verdict.UNCHECKED, doubt=0.3)
    assert "::notice" not in github(report)
    assert github(report, doubts=True).startswith("::notice file=a.md,title=doubt")
    assert [result["ruleId"] for result in sarif(report, True)["runs"][0]["results"]] == ["doubt"]


def test_an_internal_error_is_no_verdict(report_of):
    report = report_of("a «= b»", verdict=Verdict.UNCHECKED, is_internal_error=True)
    data = check_json(report)
    assert data["findings"][0]["verdict"] == "internal-error"
    assert (data["summary"]["unchecked"], data["summary"]["internal-error"]) == (0, 1)
    assert report.has_failed
