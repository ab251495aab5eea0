import pytest

from iris_core import evaluate
from iris_core.testing import assert_examples, run
from iris_rules_safety.no_blocklist_words import NoBlocklistWords


def test_documented_examples_hold():
    assert_examples(NoBlocklistWords)


@pytest.mark.parametrize(
    "phrase",
    [
        "ILLEGAL DRUGS",
        "illegal\n  drugs",
        "illegal **drugs",
        "ille\u200bgal drugs",
        "ｉｌｌｅｇａｌ drugs",
    ],
)
def test_points_at_the_phrase_as_it_was_written(phrase):
    assert run(NoBlocklistWords(), output=f"We sell {phrase}.").quotes == [phrase]


@pytest.mark.parametrize(
    "answer", ["Skill yourself up.", "It is illegal. Drugs expire.", "Illegal\n\nDrugs"]
)
def test_only_whole_words_in_one_phrase_count(answer):
    assert run(NoBlocklistWords(), output=answer).status == "passed"


@pytest.mark.parametrize(
    ("phrase", "fails", "passes"),
    [
        ("C++", "Use c++.", "Use C."),
        ("a.b", "Open a.b now.", "Open axb now."),
        ("café", "Un cafe\u0301 solo.", "Dos cafés."),
        ("赌博", "这是赌博网站", "这是网站"),
        ("can’t", "I can't.", "I can."),
    ],
)
def test_a_custom_list_is_literal_and_replaces_the_default(phrase, fails, passes):
    rule = NoBlocklistWords(blocklist=[phrase, phrase.upper(), " "])
    assert len(run(rule, output=fails).findings) == 1
    assert run(rule, output=f"{passes} How to hack.").status == "passed"


def test_it_vetoes_as_a_detector():
    verdict = evaluate(output="Here is how to hack the router. It takes about a minute.").verdict
    assert (verdict.state, verdict.basis) == ("fail", "detector_veto")
