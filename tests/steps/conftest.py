import pytest

from derivations import check


@pytest.fixture
def rechecked(tmp_path):
    """The verdicts of `check` on a derivation's own Markdown."""

    def verdicts(derivation):
        (page := tmp_path / "page.md").write_text(derivation.markdown(), "utf-8")
        return {str(finding.verdict) for finding in check(page).findings}

    return verdicts
