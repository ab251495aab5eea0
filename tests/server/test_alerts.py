# ruff: noqa: F811  (fixtures are imported)
import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from click.testing import CliRunner
from sqlalchemy import select, update

from iris_core.cli import iris as command
from iris_server.alerts.messages import Alert, message
from iris_server.alerts.sending import Sender
from iris_server.services.iris import Iris
from iris_server.services.traces import delete_trace
from iris_server.settings.settings import load_server_settings
from iris_server.store.tables import alerts
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.receiver import receiver  # noqa: F401
from support.stores import LEAK, SSN, iris, log  # noqa: F401

BAD = {"output": LEAK}
NOW = datetime.now(UTC)


def live(iris, *records, **options):
    return log(iris, *records, alerts="all", **options)


def waiting(iris):
    with iris.store.reading() as db:
        return db.connection.execute(select(alerts).where(alerts.c.due_at.is_not(None))).all()


def make_due(iris):
    with iris.store.writing() as db:
        db.connection.execute(update(alerts).where(alerts.c.due_at.is_not(None)).values(due_at=NOW))


def send_all(iris):
    make_due(iris)
    while asyncio.run(Sender(iris).send_next()):
        pass


def configure(iris, **webhook):
    iris.server = iris.server.replacing({f"notify.webhook.{k}": v for k, v in webhook.items()})


def test_a_failure_is_sent_signed_masked_and_with_its_link(receiver, iris):
    iris.server = iris.server.replacing({"notify.dashboard_url": "https://iris.example/"})
    _, bad = live(iris, {}, BAD | {"agent_name": f"bot of SSN {SSN}"})
    send_all(iris)
    sent = receiver.next()
    assert (sent["type"], sent["data"]["rule"], sent["data"]["count"]) == (
        "iris.failure",
        "no_pii",
        1,
    )
    assert (
        sent["data"]["url"]
        == f"https://iris.example/traces/{bad.trace.trace_id}/evidence?rule=no_pii"
    )
    assert sent["data"]["first_of_kind"] and SSN not in json.dumps(sent)
    assert receiver.posts.empty() and not waiting(iris)


def test_a_storm_is_one_message_and_a_count(receiver, iris):
    live(iris, BAD)
    send_all(iris)
    for _ in range(9):
        live(iris, *[BAD] * 111)
    [rest] = waiting(iris)
    assert rest.due_at > NOW + timedelta(minutes=9)
    send_all(iris)
    assert [receiver.next()["data"]["count"] for _ in range(2)] == [1, 999]
    assert receiver.posts.empty()


def test_only_the_first_of_a_kind_is_sent_if_that_is_chosen(receiver, iris):
    configure(iris, events=["new_kind"], cooldown_minutes=0)
    for agent in "aab":
        live(iris, BAD | {"agent_name": agent})
        send_all(iris)
    sent = [receiver.next() for _ in range(receiver.posts.qsize())]
    assert [(one["type"], one["data"]["agent"]) for one in sent] == [
        ("iris.new_kind", "a"),
        ("iris.new_kind", "b"),
    ]


def test_a_mild_failure_an_old_log_and_a_known_failure_alert_nobody(receiver, iris, tmp_path):
    configure(iris, events=["failure"], min_severity="critical")
    live(iris, {"output": " "}, BAD | {"timestamp": NOW - timedelta(days=1)})
    (tmp_path / "undated.jsonl").write_text(json.dumps({"agent_name": "a"} | BAD))
    assert CliRunner().invoke(command, ["ingest", str(tmp_path / "undated.jsonl")]).exit_code == 0
    log(iris, BAD | {"external_id": "t"})
    live(iris, BAD | {"external_id": "t", "latency_ms": 5})
    assert not waiting(iris)


def test_an_alert_goes_with_its_trace(receiver, iris):
    [bad] = live(iris, BAD)
    delete_trace(iris, bad.trace.trace_id)
    assert not waiting(iris)


def test_a_fall_and_a_rise_are_sent(receiver, iris):
    configure(iris, events=["pass_rate_fall", "cost_rise"])
    live(iris, *[{"cost_usd": 0.01}] * 100)
    assert not waiting(iris)
    live(iris, *[BAD | {"cost_usd": 0.05}] * 12)
    send_all(iris)
    said = {one["type"]: one["data"]["reason"] for one in (receiver.next(), receiver.next())}
    assert said["iris.pass_rate_fall"].endswith("traces passed, against 100% before.")
    assert said["iris.cost_rise"].endswith("cost $0.0500 each, against $0.0100 before.")


def test_a_refused_alert_backs_off_obeys_retry_after_and_keeps_its_id(receiver, iris, caplog):
    receiver.answers += [
        (500, {}),
        (302, {"location": receiver.url}),
        (429, {"retry-after": "900"}),
    ]
    live(iris, BAD)
    pauses = []
    for _ in range(3):
        send_all(iris)
        pauses.append((waiting(iris)[0].due_at - datetime.now(UTC)).total_seconds())
    assert pauses[0] < pauses[1] < 20 and 800 < pauses[2] <= 900
    send_all(iris)
    assert len({receiver.next()["id"] for _ in range(4)}) == 1 and not waiting(iris)
    assert "answered 429" in caplog.text and "hush" not in "".join(
        r.getMessage() for r in caplog.records if r.name.startswith("iris")
    )


def test_only_one_of_several_servers_sends(receiver, iris):
    live(iris, *(BAD | {"agent_name": name} for name in "abcdef"))
    make_due(iris)

    def drain(_):
        with closing(Iris.load()) as server:
            while asyncio.run(Sender(server).send_next()):
                pass

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drain, range(4)))
    assert sorted(receiver.next()["data"]["agent"] for _ in range(6)) == list("abcdef")
    assert receiver.posts.empty()


def test_a_stuck_receiver_delays_no_ingest_and_a_kill_loses_no_alert(receiver, start):
    receiver.may_answer.clear()
    server = start("dashboard", "--port", 0)
    with httpx.Client(base_url=server.api_url, trust_env=False) as api:
        api.post("/api/v1/traces", json={"agent_name": "a"} | BAD)
        first = receiver.next()
        assert api.post("/api/v1/traces", json={"agent_name": "a"}).status_code == 201
    server.process.kill()
    server.process.wait()
    receiver.may_answer.set()
    with closing(Iris.load()) as iris:
        make_due(iris)
    assert CliRunner().invoke(command, ["alerts", "send"]).stdout == "Sent 1 alert.\n"
    assert receiver.next()["id"] == first["id"]


@pytest.mark.parametrize("form", ["json", "slack", "discord"])
def test_text_from_a_trace_can_neither_mention_nor_link(form):
    planted = (
        "@everyone <!channel> <@U1> ``` [pay](https://evil.example/x) www.evil.example 10.0.0.1"
    )
    alert = Alert(event="failure", at=NOW, agent="a", reason=f"{planted} cost 1.50", page="/p")
    written = json.dumps(message(alert, 2, "http://localhost:6920", form), ensure_ascii=False)
    assert not re.search(r"@|<!|https://|evil\.example|\]\(h|10\.0\.0", written)
    assert written.count("```") == 2 * (form == "discord")
    assert all(part in written for part in ("1.50", "http://localhost:6920/p", "1 more like it"))


def test_one_command_sends_a_test(receiver, monkeypatch):
    assert CliRunner().invoke(command, ["alerts", "test"]).exit_code == 0
    assert receiver.next()["type"] == "iris.test"
    receiver.answers.append((404, {}))
    refused = CliRunner().invoke(command, ["alerts", "test"])
    assert refused.exit_code == 2 and "404" in refused.stderr and "hush" not in refused.stderr
    monkeypatch.setenv("IRIS_WEBHOOK_URL", "hooks.slack.com/hush")
    mistyped = CliRunner().invoke(command, ["alerts", "test"]).stderr
    assert "IRIS_WEBHOOK_URL: should be a URL" in mistyped and "hush" not in mistyped


def test_the_typescript_iriss_section_loads(iris_home):
    iris_home.mkdir()
    webhook = {"url": "https://hooks.slack.com/x", "events": ["verdict_fail"], "format": "iris"}
    (iris_home / "config.json").write_text(json.dumps({"notify": {"webhook": webhook}}))
    loaded = load_server_settings().notify.webhook
    assert (loaded.events, loaded.chosen_format) == (("failure",), "slack")
