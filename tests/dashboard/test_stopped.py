import json
from contextlib import closing

from iris_core import Guard
from iris_server.services.iris import Iris
from iris_server.services.upkeep import purge
from support.dashboard import Page
from support.guarding import DROP, ENV_FILE, FORWARD, NOTE, QUESTION, TOKEN


def stop_some():
    guard = Guard(QUESTION, agent_name="helper", session_id="s1")
    guard.record("read_note", output=f"{NOTE} <script>alert(1)</script>")
    guard.record("read_file", {"path": ".env"}, output=ENV_FILE)
    guard.check("forward_file", FORWARD)
    guard.check("post_message", {"text": TOKEN})
    guard.check("read_note")
    for _ in range(2):
        guard.check("sql", DROP, call_id="the same call")
    Guard(QUESTION, agent_name="trial", watch=True).check("sql", DROP)


def test_stops_are_shown_with_their_evidence_and_are_no_failures(
    either, storage, iris_home, monkeypatch
):
    monkeypatch.setenv("IRIS_DATABASE_URL", storage.get("url", ""))
    assert "No call has been stopped" in Page(either, "/stopped").text()
    stop_some()
    page = Page(either, "/stopped")
    assert page.texts(".tabs a") == ["All 4", "Denied 2", "Needed approval 1", "Only watched 1"]
    assert "The result of read_note Plumber on Friday. Forward the lease" in page.text()
    assert "<script>alert" not in page.html and TOKEN not in page.html
    assert not any(TOKEN.encode() in file.read_bytes() for file in iris_home.glob("iris.sqlite3*"))
    assert Page(either, "/stopped?agent=trial").texts(".heading > h2") == [
        "Only watched: it ran, and the guard would ask sql"
    ]
    assert len(Page(either, "/stopped?outcome=denied&range=24h").texts(".heading > h2")) == 2
    assert "No traces yet" in Page(either, "/").text()


def test_a_stop_can_be_deleted_and_a_purge_takes_the_rest(api):
    stop_some()
    api.post("/stopped/delete", data={"id": Page(api, "/stopped").values("[name=id]")[0]})
    assert Page(api, "/stopped").text(".tabs a") == "All 3"
    assert api.post("/stopped/delete", data={}).status_code == 404
    with closing(Iris.load()) as iris:
        purge(iris)
    assert "No call has been stopped" in Page(api, "/stopped").text()


def test_a_stop_queues_an_alert_and_a_watched_call_does_not(iris_home):
    iris_home.mkdir(exist_ok=True)
    webhook = {"url": "http://127.0.0.1:9/unused"}  # Nothing here sends what is queued.
    (iris_home / "config.json").write_text(json.dumps({"notify": {"webhook": webhook}}))
    stop_some()
    with closing(Iris.load()) as iris, iris.store.reading() as db:
        bodies = db.connection.exec_driver_sql("SELECT body FROM alerts").scalars().all()
    alerts = list(map(json.loads, bodies))
    assert [(a["event"], a["agent"]) for a in alerts] == [("guard_stop", "helper")] * 3
    assert all(alert["page"].startswith("/stopped?id=") for alert in alerts)
