"""How often the watch on an agent's rates cries wolf, and how soon it sees a real change."""

import random

import pytest

from iris_server.alerts.drift import AgentWatch


@pytest.mark.parametrize("pass_rate", [0.99, 0.95, 0.8, 0.5])
def test_a_steady_agent_raises_at_most_one_alarm_in_10_000_traces(pass_rate):
    draw, alarms = random.Random(0), 0
    for _ in range(15):
        watch = AgentWatch()
        for _ in range(10_000):
            alarms += bool(watch.see_verdict(draw.random() < pass_rate))
            alarms += bool(watch.see_cost(draw.lognormvariate(-4, 1.5)))
    assert alarms <= 15


def test_a_fall_from_95_to_80_percent_is_seen_within_150_traces():
    draw, seen = random.Random(0), 0
    for _ in range(200):
        watch = AgentWatch()
        for _ in range(500):
            watch.see_verdict(draw.random() < 0.95)
        seen += any(watch.see_verdict(draw.random() < 0.8) for _ in range(150))
    assert seen >= 190


def test_a_doubled_cost_is_seen_and_one_expensive_trace_is_not():
    draw, watch = random.Random(0), AgentWatch()
    usual = [draw.lognormvariate(-4, 0.5) for _ in range(500)]
    assert not any(map(watch.see_cost, [*usual[:250], 1000, *usual[250:]]))
    watch = AgentWatch()
    assert not any(map(watch.see_cost, usual))
    assert any(watch.see_cost(2 * usd) for usd in usual[:100])
