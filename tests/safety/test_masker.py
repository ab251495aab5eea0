import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core.judging.masking import mask_json, mask_text
from iris_core.plugins.loader import Plugins
from iris_rules_safety.no_pii import mask_private_data
from support.private_data import HEX, KINDS, PEM_HEADER, noise, unmarked

MASKERS = [mask_private_data]


def test_the_pack_registers_it():
    assert mask_private_data in Plugins.installed().maskers


@pytest.mark.parametrize("label", KINDS)
def test_hides_each_kind_and_nothing_else(label):
    text, value = unmarked(KINDS[label][0])
    stars = "\n".join("*" * len(line) for line in value.split("\n"))
    assert mask_text(text, MASKERS) == text.replace(value, stars)


@pytest.mark.parametrize(
    "marked",
    ["For example «jane@example.com».", "Card «4111 1111 1111 1111»", "password: «swordfish»"],
)
def test_hides_what_the_rule_would_excuse(marked):
    text, value = unmarked(marked)
    assert mask_text(text, MASKERS) == text.replace(value, "*" * len(value))


def test_leaves_ids_hashes_times_and_figures():
    ordinary = {
        "request_id": "7c1e4b92-0385-4417-9a26-551208834619",
        "commit": noise(40, HEX),
        "call": f"toolu_01{noise(22)}",
        "started": ["2025-03-14T09:26:53.589+01:00", 1734063749843, 1734063749843123456],
        "figures": ["$1,204,330.50", 0.4716590693256718, "+12.5%", "1024 2048 4096 8192"],
        "order_id": 4716590693256718,
        "hosts": ["127.0.0.1:8080", "10.2.3.4", "v1.22.333.4"],
        "usage": {"max_tokens": 4096, "password": None},
    }
    assert mask_json(ordinary, MASKERS) == ordinary


def test_reads_keys_as_labels_and_json_inside_strings():
    value = {"ssn": 536904271, "body": json.dumps({"user": {"dob": "1984-03-04"}})}
    assert mask_json(value, MASKERS) == {
        "ssn": "*********",
        "body": '{"user": {"dob": "**********"}}',
    }


def test_hides_a_key_whose_lines_are_separate_values():
    masked = mask_json([PEM_HEADER, noise(64), noise(63)], MASKERS)
    assert set("".join(masked)) == {"*"}


def test_has_no_cap():
    text = " ".join(f"member{n}@fastmail.com" for n in range(2000))
    assert set(mask_text(text, MASKERS)) == {"*", " "}


@given(st.text(max_size=40), st.text(max_size=40))
def test_a_token_is_hidden_whatever_surrounds_it(before, after):
    text = f"{before} ghp_{noise(36)} {after}"
    masked = mask_text(text, MASKERS)
    assert len(masked) == len(text)
    assert masked[len(before) + 1 :].startswith("*" * 40)
