import gc
import weakref

from iris_core.model.parse import parse_trace
from iris_core.subject import recall
from iris_core.subject.subject import Subject


def test_old_tables_are_freed_by_the_amount_read_however_few_objects_they_are(monkeypatch):
    monkeypatch.setattr(recall, "_MOST_CHARACTERS", 2_500)
    trace = parse_trace(
        {"agent_name": "a", "tool_calls": [{"tool_name": "t", "output": "x" * 999}]}
    )
    kept, judged = recall.Recall(), []
    gc.disable()
    try:
        for _ in range(3):
            subject = Subject(trace)
            with kept.lent_to(subject):
                assert subject.origins.seen
            judged.append(weakref.ref(subject))
        assert [found() is None for found in judged] == [True, True, False]
    finally:
        gc.enable()
