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
