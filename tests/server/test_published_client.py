"""The TypeScript Iris's Python client, `iris-eval` 0.2.0, and its pytest plugin work unchanged."""

import asyncio
import os
import subprocess
import sys

import pytest
from iris_eval import AsyncIrisClient, IrisClient, IrisError

from support.serving import CLEAN, LEAK


def test_every_method(serve):
    url = str(serve(security={"apiKey": "k"}).base_url)
    with IrisClient(url, api_key="k") as client:
        logged = client.log_trace(
            "support",
            input="Where is my refund?",
            output=CLEAN,
            tool_calls=[{"name": "find", "arguments": {"id": 7}, "result": "ok", "duration_ms": 3}],
            token_usage={"input_tokens": 100, "output_tokens": 20},
            metadata={"model": "gpt-4o"},
            run="r1",
            session_id="s1",
        )
        assert (logged["status"], logged["cost_source"]) == ("stored", "estimated")
        assert client.evaluate_output(LEAK)["verdict"]["by"] == ["no_pii"]

        page = client.get_traces(q="approv*", session="s1", limit=5)
        assert page["traces"][0]["match"]["field"] == "output"
        assert page["search"]["terms"]
        stored = client.get_trace(logged["trace_id"])["trace"]
        assert (stored["run_id"], stored["token_usage"]["total_tokens"]) == ("r1", 120)
        assert client.health()["status"] == "ok"
        assert client.capabilities()["rules"]
        with pytest.raises(IrisError, match="colour: unknown key") as caught:
            client.get_traces(colour="red")
        assert caught.value.details[0]["field"] == "colour"

    async def without_a_key():
        async with AsyncIrisClient(url) as client:
            await client.get_traces()

    with pytest.raises(IrisError, match="API key") as caught:
        asyncio.run(without_a_key())
    assert caught.value.status == 401


def test_its_pytest_plugin_finds_the_server_by_runtime_json(start, tmp_path):
    assert start("dashboard", "--port", 0).api_url
    (tmp_path / "test_agent.py").write_text(
        "from iris_eval.pytest_plugin import assert_iris\n"
        f"def test_good(iris): assert_iris({CLEAN!r}, client=iris)\n"
        f"def test_leak(iris): assert_iris({LEAK!r}, client=iris)\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "iris_eval.pytest_plugin"],
        env=os.environ | {"IRIS_REQUIRE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 passed" in done.stdout
    assert "Iris verdict fail on detector_veto by no_pii" in done.stdout
