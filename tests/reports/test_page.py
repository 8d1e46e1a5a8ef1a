import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from derivations import check
from derivations.reports.mathml import mathml
from derivations.reports.messages import message_html
from derivations.reports.page import page

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PROBE = """<script>
const shown = () => [...document.querySelectorAll(".step")]
  .filter(step => step.offsetHeight).map(step => step.classList[1]);
const all = shown();
const [above, below] = [...document.querySelector("mfrac").children]
  .map(part => part.getBoundingClientRect());
document.querySelector("#proved").click();
document.title = JSON.stringify([all, shown(), above.bottom <= below.top]);
</script>"""


@pytest.mark.parametrize(
    "attack",
    [
        "<script>alert(1)</script>",
        r"\text{<img src=x onerror=alert(1)>}",
        r"\text{&#60;img src=x&#62;}",
        "[a](javascript:alert(1)) ![a](x) <https://example.org>",
        r"\href{javascript:alert(1)}{x}",
        r"\style{background:url(x)}{x}",
        r'\hspace{1em"><img src=x>}',
    ],
)
def test_a_document_stays_text(report_of, attack):
    texts = dict.fromkeys(["path", "message", "counterexample", "fix", "problem", "prose"], attack)
    report = report_of(f"«{attack}»", **texts)
    tags = "".join(re.findall(r"<[^>]*>", page(report).partition("<body>")[2]))
    assert not re.search(r"<script|<img|href=(?!\"#s0\")|style=", tags)
    assert "<" not in re.sub("`[^`]*`", "", report._repr_markdown_())


@pytest.mark.parametrize("latex", [r"\left( x", r"\def\a{\a\a}\a", "{" * 3000, "x" * 9000])
def test_what_cannot_be_typeset_is_shown_as_source(latex):
    assert mathml(latex).startswith("<code>")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_browser_typesets_and_filters(tmp_path):
    report = check(Path(__file__).parents[2] / "examples/slips.md")
    # The page forbids all scripts, so its policy must go for the probe to run.
    html = re.sub("<meta http-equiv.*", "", page(report)) + PROBE
    (file := tmp_path / "page.html").write_text(html, "utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = [CHROMIUM, *options, f"--user-data-dir={tmp_path / 'profile'}", file.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    everything, filtered, is_stacked = json.loads(re.search("<title>(.*)</title>", dom)[1])
    assert everything == [finding.verdict for finding in report if finding.verdict != "given"]
    assert filtered == [verdict for verdict in everything if verdict != "proved"] != everything
    assert is_stacked


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "## Sums\n\nIt is *plain* that\n\n$$1 + 1 = 3$$"),
        ("a.tex", r"\section{Sums} It is \emph{plain} that \[1 + 1 = 3\]"),
        ("a.rst", "Top\n===\n\nSums\n----\n\nIt is *plain* that\n\n.. math:: 1 + 1 = 3"),
    ],
)
def test_the_alarms_come_first_and_then_the_prose(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    html = page(check(tmp_path / name))
    marks = ['href="#s0"', "<h2>Sums</h2>", "It is <em>plain</em> that", 'id="s0"']
    assert sorted(marks, key=html.index) == marks


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (r"a definition of \hat{\beta}_{0}", "a definition of M"),
        ("it holds by line 3, if Xᵀ X is invertible", "it holds by line 3, if M is invertible"),
        ("a = 1, Q = [[1, 2], [3, 4]] gives -1/2 on the left", "M, M gives M on the left"),
    ],
)
def test_the_maths_of_a_message_is_typeset(message, shown):
    assert re.sub("<math>.*?</math>", "M", message_html(message)) == shown


@pytest.mark.parametrize(
    "latex",
    [r"\nicefrac12", r"\operatorname*{f}", r"\begin{dcases} a & b \end{dcases}", r"a \coloneqq b"],
)
def test_no_markup_shows(latex):
    assert not re.search(r"[\\*]|&amp;|<code", mathml(latex))


def test_unicode_maths_keeps_its_scripts():
    assert message_html("ℝᵈ⁺¹") == mathml(r"\mathbb{R}^{d+1}", display=False)
