import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core import Text
from iris_core.text.sentences import prose_sentences, sentences
from iris_core.text.terms import terms, words


@pytest.mark.parametrize(
    "pieces",
    [
        ["Dr. Lund paid $4.50 at 9 a.m. today."],
        ["See docs.test/a.b for v1.2.3."],
        ["J. R. Hartley wrote it."],
        ["1. Mix the flour."],
        ["Take vitamin C.", "It helps."],
        ["Bring pens, ink, etc.", "We have paper."],
        ['She said "stop."', "Really?!", "Yes…", "Fine"],
        ["已经发货。", "明天送达。"],
        ["यह ठीक है।", "धन्यवाद।"],
    ],
)
def test_splits_only_at_the_end_of_a_sentence(pieces):
    assert [sentence.text for sentence in sentences(Text.of(" ".join(pieces)))] == pieces


def test_prose_leaves_out_fenced_code():
    text = Text.of("Run this:\n```\nmake all\n```\nThen wait.\n```\nunclosed")
    assert [sentence.text for sentence in prose_sentences(text)] == ["Run this:", "Then wait."]


@given(st.text("aB1 .!\n。東é`", max_size=40))
def test_offsets_address_the_text(raw):
    found = [*sentences(Text.of(raw)), *words(raw)]
    assert all(raw[start:end] == piece != "" for piece, start, end in found)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("booking policies", "booked policy"),
        ("shipped boxes", "ships box"),
        ("parseHTTPHeader", "parse_http/header"),
        ("URLs", "url"),
        ("DIRECCIÓN", "direccion"),
        ("Please explain the 42 tides", "tide"),
        ("tide ```moon()```", "tide"),
    ],
)
def test_spellings_of_a_word_meet(one, other):
    assert terms(one) == terms(other) != set()


def test_scripts_without_spaces_share_terms():
    assert terms("订单到哪了") & terms("您的订单已经发货") == {"订单"}
