import re

import pytest
from rich.cells import cell_len

from derivations import Verdict
from derivations.reports.terminal import check_text


def unstyle(text):
    return re.sub(r"\x1b\[\d+m", "", text)


def lines(report, verbose=False):
    return unstyle(check_text(report, verbose)).split("\n")


def test_the_layout(report_of):
    report = report_of("a\n  &«= 2 b» \\\\", counterexample="b = 1", fix="-2 b")
    assert lines(report) == [
        "a.md:2:4: refuted: no",
        "  |",
        r"2 |   &= 2 b \\",
        "  |    ^^^^^",
        "  = counterexample: b = 1",
        "  = fix (proved): -2 b",
        "",
        "1 refuted in 1 file; 0 of 1 claim proved",
    ]


@pytest.mark.parametrize("before", ["", "所以\t", "x" * 500, "所" * 500])
@pytest.mark.parametrize("middle", ["", "y" * 100, "以" * 500])
@pytest.mark.parametrize("after", ["", "z" * 500])
def test_carets_stand_under_the_span_and_lines_are_clipped(report_of, before, middle, after):
    _, _, line, carets, *_ = lines(report_of(f"{before}«={middle}!»{after}"))
    assert cell_len(line) <= 114
    assert carets.index("^") == cell_len(line[: line.index("=")])
    assert len(carets) == cell_len(line[: line.index("!") + 1])


def test_a_tall_span_shows_its_ends(report_of):
    shown = lines(report_of("«" + "\n".join("abcdefghijkl") + "»"))
    assert [line[-1] for line in shown[2:-2] if "^" not in line] == list("ab.kl")


@pytest.mark.parametrize("verdict", Verdict)
def test_only_verbose_lists_the_quiet_verdicts(report_of, verdict):
    report = report_of("a «= b»", verdict=verdict)
    assert len(lines(report, verbose=True)) > 1
    assert (len(lines(report)) > 1) == (verdict in ("refuted", "ill-formed", "conditional"))


def test_a_document_cannot_command_the_terminal_or_the_log(report_of):
    attack = "\x1b]0;title\x07\x9b2J\u202e##[error]\n::error::"
    text = check_text(report_of(f"«{attack}»", path=f"::{attack}", message=attack, fix=attack))
    assert not set(unstyle(text)) & set("\x1b\x07\x9b\u202e")
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in unstyle(text).split("\n"))


def test_doubts_and_grounds_are_shown_on_request(report_of):
    fields = {"doubt": 0.3, "readings": ("a is a number",), "signs": ("a near miss",)}
    report = report_of("a «= b»", verdict=Verdict.UNCHECKED, **fields)
    assert lines(report)[0].startswith("note: --doubts lists 1")
    assert unstyle(check_text(report, doubts=True)).startswith("a.md:1:3: doubt: no")
    assert {"  = read: a is a number", "  = sign: a near miss"} < set(lines(report, verbose=True))
