"""The bytes that traces and evaluations are stored as."""

import zlib

import pytest

from iris_core.judging.evaluator import Evaluator
from iris_core.model.trace import StoredTrace
from iris_server.store import bodies, phrases
from iris_server.store.errors import DamagedRecordError
from iris_server.store.records import StoredEvaluation
from support.stores import LEAK, trace

CALLS = [{"name": "db", "error": "down"}] * 4
STORED = StoredTrace(**vars(trace(output="a\nb\0")), trace_id="t", created_at="2026-01-01T00:00Z")


def test_the_phrases_that_stored_bodies_depend_on_are_unchanged():
    assert tuple(map(zlib.adler32, (phrases.OF_TRACES, phrases.OF_EVALUATIONS))) == (
        236750219,
        3542638738,
    )


@pytest.mark.parametrize("kept", [None, 1, 0])
def test_an_evaluation_is_read_back_whole_from_either_form(kept):
    evaluation = Evaluator().evaluate(trace(output=f"Done.\n{LEAK}", tool_calls=CALLS))
    assert len(evaluation.failures) > 1
    evaluation.rule_results = evaluation.rule_results[:kept]
    stored = StoredEvaluation(evaluation=evaluation, output_text="a\nb", context={"input": "\0"})
    earlier = zlib.compress(stored.model_dump_json(exclude_none=True).encode())
    for body in (bodies.evaluation_body(stored), earlier):
        assert bodies.unpack_evaluation(body).to_wire() == stored.to_wire()


def test_a_trace_is_read_back_from_either_form():
    for row in (("", bodies.trace_body(STORED)), (STORED.model_dump_json(), None)):
        assert bodies.unpack_trace(*row).to_wire() == STORED.to_wire()


def test_a_body_that_is_cut_or_changed_is_damaged():
    body = bodies.trace_body(STORED)
    for damaged in (None, body[:-1], body[:-1] + bytes([body[-1] ^ 1]), body[:9] + body[10:]):
        with pytest.raises(DamagedRecordError):
            bodies.unpack_trace("", damaged)
