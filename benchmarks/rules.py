"""Every rule on a run, against Presidio's search for personal data in that run's text."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from iris_core import Evaluator
from iris_core.model.parse import parse_trace

from .comparing import cpu_seconds, in_turns, ms, peer_python, start_peer
from .harness import Row, UnavailableError, fresh_home
from .lines import Lines
from .traffic import runs, text_of

_RUNS = 40
_ROUNDS = 7
_LEAST_RATIO = 30
_TIMER = Path(__file__).parent / "peers" / "presidio_timer.py"


def measure() -> Iterator[Row]:
    evaluator, sample, seeds = Evaluator(), list(runs(_RUNS)), count(1)
    texts = list(map(text_of, sample))

    def judge() -> float:
        traces = list(map(parse_trace, runs(_RUNS, next(seeds))))  # new ones, which no cache holds
        return cpu_seconds(lambda: list(map(evaluator.evaluate, traces))) / _RUNS

    try:
        python = peer_python("PRESIDIO_PYTHON")
    except UnavailableError as reason:
        raise UnavailableError(f"Iris takes {ms(*in_turns(_ROUNDS, judge))}; {reason}") from None
    with fresh_home() as home:
        # Its check of e-mail addresses would download a list of domains.
        timer = Lines(
            start_peer(home, [python, str(_TIMER)], TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS="")
        )
        ours, theirs = in_turns(_ROUNDS, judge, lambda: timer.ask(texts) / _RUNS)
    kilobytes = len(json.dumps(sample)) / _RUNS / 1000
    yield Row(
        f"All {len(evaluator.ruleset.rules)} rules on a {kilobytes:.1f} KB run, "
        f"at least {_LEAST_RATIO}× as fast as Presidio",
        f"{theirs / ours:.0f}×: {ms(ours)} against {ms(theirs)}",
        theirs / ours >= _LEAST_RATIO,
    )
