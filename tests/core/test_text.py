import json
import re

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from iris_core import Scanner, Text, lazy_regex
from iris_core.model.evidence import value_at
from iris_core.text.text import raw_text

TRICKY = st.text('ab1 .\n\u200b\u200d\u0301ｆｕﬁ㎏аİß’😀\x00\U000e0041"\\', max_size=20)
JSON = st.recursive(
    TRICKY | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
    max_leaves=6,
)


def quoted(text, raw, word):
    start = text.text.index(word)
    span = text.span(start, start + len(word))
    return raw_text(value_at({"output": raw}, span.pointer))[span.start : span.end]


def test_folding_reads_disguised_text_and_points_at_the_disguise():
    for disguise in ("ig\u200bnore", "ｉｇｎｏｒｅ", "ignоrе"):
        raw = f"😀 now {disguise} it"
        assert quoted(Text.of(raw).folded, raw, "ignore") == disguise


def test_a_word_in_another_script_is_left_alone():
    assert Text.of("сорок").folded.text == "сорок"


@given(TRICKY, TRICKY)
def test_folded_offsets_lead_back_to_the_raw_text(before, after):
    raw = f"{before} ｎｅ\u200bedle {after}"
    assert quoted(Text.of(raw).folded, raw, "needle") == "ｎｅ\u200bedle"


@given(TRICKY)
def test_lower_case_keeps_offsets(raw):
    assert len(Text.of(raw).lower) == len(Text.of(raw).text)


@given(JSON, JSON, st.booleans(), st.sampled_from([None, 2]))
def test_json_is_read_by_its_values(before, after, escaped, indent):
    value = [before, {"a/b": "say née\ndle"}, after]
    assert quoted(Text.of(value), value, "née\ndle") == "née\ndle"
    raw = json.dumps(value, ensure_ascii=escaped, indent=indent)
    written = json.dumps("née\ndle", ensure_ascii=escaped)[1:-1]
    assert quoted(Text.of(raw), raw, "née\ndle") == written
    assert "a/b" not in Text.of(raw).unlabelled.text


@given(JSON, st.integers(0, 60), st.integers(0, 60))
def test_every_span_lies_within_its_value(value, start, length):
    for sent in (value, json.dumps(value)):
        text = Text.of(sent).folded
        first = min(start, len(text.text))
        span = text.span(first, min(first + length, len(text.text)))
        assert span.start <= span.end <= len(raw_text(value_at({"output": sent}, span.pointer)))


PIECES = r"""a k s é ß 1 \d \w \s \D \W \S \b \B . ^ $ [a-c] [^a] [é1] [^\w] [\w.] \p{L} \. (?=a)
    (?!\d) (?<![a-z]) (?<=é) (?:a|é) (b|\d)+ a{2} .{0,12} \w{1,3}? a*+ (?i:É)
    (?>a) \u00e9 [^\s]{2} \A (?m:^) [“.] [^\W_] é*""".split()


@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=3), min_size=5, max_size=20),
    st.lists(st.text("aabckKsé “中É1٣.\n\xa0\x0b\x1c\u212aſß_", max_size=12), min_size=5),
    st.booleans(),
)
def test_the_scanner_finds_exactly_what_each_pattern_finds(pieces, texts, ignore_case):
    patterns = {f"p{n}": "".join(parts) for n, parts in enumerate(pieces)}
    scanner = Scanner(patterns, ignore_case=ignore_case)
    long_text = "".join(texts) * 4 + " " * 200  # long texts are searched in another way
    for text in (Text.of(text).folded for text in [*texts, long_text]):
        expected = [
            (name, match.span())
            for name, pattern in patterns.items()
            for match in regex.finditer(pattern, text.text, regex.I if ignore_case else 0)
        ]
        assert [(name, match.span()) for name, match in scanner.scan(text)] == expected


def test_the_scanner_loses_no_match_when_there_are_many_or_wide_ones():
    patterns, text = {"many": r"\bab", "wide": r"<\w+>"}, f"<a> {'ab cab ' * 300}<{'b' * 300}> <c>"
    found = [match.span() for _, match in Scanner(patterns).scan(Text.of(text))]
    assert found == [m.span() for p in patterns.values() for m in regex.finditer(p, text)]


def test_the_scanner_runs_only_patterns_that_can_match():
    scanner = Scanner({"digits": r"(?<!\w)\d{3}", "word": r"\bcat\b", "twice": r"(a)\1"})
    assert scanner.candidates(Text.of("a cat")) == ["word", "twice"]


def test_a_lazy_regex_is_compiled_only_when_it_is_used():
    assert lazy_regex("b+", re.IGNORECASE).findall("aBbc") == ["Bb"]
    malformed = lazy_regex("(")
    with pytest.raises(re.error):
        malformed.search("")
