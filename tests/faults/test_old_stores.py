from agentctx.store.migrations import STEPS
from tests.faults.old_store import REPORTED, restore
from tests.support.transcripts import Claude, mixed_history


def test_a_store_of_an_older_format_opens_whole(home):
    """Its transcripts are gone. Later releases may add fields, and may change none."""
    restore(home)
    usage, audit, before = home.run("usage", by="session"), home.audit(), REPORTED["audit"]
    assert usage["totals"] == REPORTED["usage"]["totals"]
    for row, was in zip(usage["rows"], REPORTED["usage"]["rows"], strict=True):
        assert row.items() >= was.items()
    assert audit["totals"] == before["totals"]
    assert audit["metrics"].items() >= before["metrics"].items()
    for line, was in zip(audit["ledger"], before["ledger"], strict=True):
        assert line.items() >= was.items()
    assert [finding["id"] for finding in audit["findings"]] == before["findings"]
    assert home.sql("PRAGMA user_version") == [(len(STEPS),)]

    home.sql("DELETE FROM summary")  # The audit follows from its events too.
    home.sql("UPDATE fact SET value = random() WHERE name = 'identity'")
    assert home.audit()["ledger"] == audit["ledger"]
    home.add(*mixed_history(), Claude("new").turn())
    assert home.totals()["requests"] == before["totals"]["requests"] + 1
