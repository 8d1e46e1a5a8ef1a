from queue import SimpleQueue
from threading import Event

from derivations.documents.judging import Plan
from derivations.documents.source import Source
from derivations.server.checker import Checker, Draft


def test_an_edit_cancels_the_work_that_it_outdates(tmp_path, monkeypatch):
    started, edited, attempts, attempt = Event(), Event(), [], Plan.attempt

    def held(plan, index):
        started.set()
        edited.wait(60)
        attempts.append(index)
        return attempt(plan, index)

    def draft(version, text):
        return Draft("uri", version, Source(str(tmp_path / "a.md"), text), tmp_path)

    monkeypatch.setattr(Plan, "attempt", held)
    delivered = SimpleQueue()
    checker = Checker(delivered.put)
    checker.edited(draft(1, " ".join(f"${k} + 1 = {k + 1}$" for k in range(1, 20))))
    assert started.wait(60)
    checker.edited(draft(2, "$1 + 1 = 3$"))
    edited.set()
    while (checked := delivered.get(timeout=60)).draft.version == 1:
        pass
    assert ([finding.verdict for finding in checked.findings], len(attempts)) == (["refuted"], 2)


def test_a_long_document_shows_its_edit_first_and_the_rest_soon_after(tmp_path, monkeypatch):
    monkeypatch.setattr("derivations.server.checker._LONG", 1)
    monkeypatch.setattr("derivations.server.checker._PAUSE", 0)
    delivered = SimpleQueue()
    checker = Checker(delivered.put)

    def shown(*parts):
        text = "%s Let $k = %d$. Then $$k^2 + 1 = 5$$ and $1 + 1 = %d$.\n\n# Next\n\n$2 + 2 = 5$"
        checker.edited(Draft("uri", 0, Source(str(tmp_path / "a.md"), text % parts), tmp_path))
        while True:
            checked = delivered.get(timeout=60)
            proved = sum(f.verdict == "proved" for f in checked.findings)
            yield checked.is_preview, proved, sum(f.is_alarm for f in checked.findings)
            if not checked.is_preview:
                return

    monkeypatch.setattr("derivations.server.checker._INTERIM", 600)
    assert list(shown("", 2, 2)) == [(False, 2, 1)]
    assert list(shown("", 2, 3)) == [(True, 1, 2), (False, 1, 2)]
    assert list(shown("Look", 2, 2))[-1] == (False, 2, 1)
    assert list(shown("Look here", 2, 2)) == [(True, 2, 1), (False, 2, 1)]
    assert [proved for _, proved, _ in shown("Look here", 3, 2)] == [2, 1]
