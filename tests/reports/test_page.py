import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from derivations import check
from derivations.reports.mathml import mathml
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
        r"\href{javascript:alert(1)}{x}",
        r"\style{background:url(x)}{x}",
        r'\hspace{1em"><img src=x>}',
    ],
)
def test_a_document_stays_text(report_of, attack):
    texts = dict.fromkeys(["path", "message", "counterexample", "fix", "problem"], attack)
    report = report_of(f"«{attack}»", **texts)
    tags = "".join(re.findall(r"<[^>]*>", page(report).partition("<body>")[2]))
    assert not re.search(r"<script|<img|href=|style=", tags)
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
    assert everything == [finding.verdict for finding in report]
    assert filtered == [verdict for verdict in everything if verdict != "proved"] != everything
    assert is_stacked
