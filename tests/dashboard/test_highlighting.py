import json

from hypothesis import given
from hypothesis import strategies as st

from iris_core.model.evidence import Span
from iris_core.model.trace import Trace
from iris_dashboard.evidence.blocks import Blocks
from iris_dashboard.evidence.highlight import runs
from iris_dashboard.evidence.leaves import leaves, unescaped
from iris_dashboard.evidence.marks import Mark
from iris_dashboard.evidence.masking import Masking

WORDS = st.text(max_size=8).map("x{}".format)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e20, 1e20) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


def mark(start, end, number=1):
    span = Span(source="output", pointer="/output", start=start, end=end)
    return Mark(f"e{number}", span, "fail", "rule")


@given(st.lists(JSON, min_size=1, max_size=3), st.sampled_from([None, 2]), st.booleans())
def test_json_sent_as_text_reads_as_the_structure_does(value, indent, is_ascii):
    def read(sent):
        pieces = [(leaf, leaf.text[leaf.start : leaf.end]) for leaf in leaves(sent, "")]
        return [(leaf.path, unescaped(text) if leaf.is_escaped else text) for leaf, text in pieces]

    assert read(json.dumps(value, indent=indent, ensure_ascii=is_ascii)) == read(value)


@given(st.lists(st.tuples(st.integers(0, 6000), st.integers(1, 900)), max_size=5))
def test_runs_cover_the_text_once_and_show_where_each_mark_begins(places):
    text = "word 😀 and more " * 320
    marks = [mark(start, start + length, n) for n, (start, length) in enumerate(places)]
    found = list(runs(text, 0, len(text), marks, room=500))
    assert "".join(text[run.start : run.end] for run in found) == text
    for one in (one for one in marks if one.span.start < len(text)):
        own = [run for run in found if one in run.marks]
        assert own[0].start == one.span.start
        assert own[-1].end <= one.span.end


def test_offsets_hold_after_escapes_and_wide_characters():
    output = json.dumps({"note": "😀\nsend it now", "n": 1})
    start = output.index("send")
    masking = Masking(Trace(agent_name="a", output=output), None, [])
    row = Blocks(masking, [mark(start, start + 7)]).at("/output").rows[0]
    assert row.key == "note"
    shown = [(piece.text, bool(piece.marks)) for piece in row.pieces]
    assert shown == [("😀\n", False), ("send it", True), (" now", False)]
