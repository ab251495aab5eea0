"""An edit changes only what was edited."""

import hashlib

import pytest

from support.dashboard import Page

RULES = "/api/v1/rules/custom"
CONFIG = {"keywords": ["two\nlines", " padded"], "threshold": 0.5}
DEFINITION = {"type": "contains_keywords", "config": CONFIG, "weight": 3}


@pytest.fixture
def api(serve, storage):
    key = {"id": "mara", "keyHash": hashlib.sha256(b"k").hexdigest()}
    client = serve(storage=storage, security={"apiKeys": [key]})
    client.headers["authorization"] = "Bearer k"
    for name in ("first", "second"):
        sent = {"name": name, "evalType": "safety", "definition": DEFINITION}
        rule = client.post(RULES, json=sent).json()["rule"]
        client.patch(f"{RULES}/{rule['id']}", json={"enabled": False})
    return client


def edit(api, form=None, **changes):
    form = form or Page(api, "/rules/new?edit=first").form("#editor")
    return api.post("/rules/new?edit=first", data=form | {"action": "deploy"} | changes)


def test_an_edit_keeps_all_else_and_is_audited_with_the_earlier_rule(api):
    before, other = api.get(RULES).json()["rules"]
    assert edit(api, name="renamed", threshold="1").status_code == 303
    after, untouched = api.get(RULES).json()["rules"]
    definition = DEFINITION | {"name": "renamed", "config": CONFIG | {"threshold": 1}}
    changes = {"name": "renamed", "definition": definition, "version": 2}
    assert (after, untouched) == (before | changes | {"updatedAt": after["updatedAt"]}, other)
    entry = Page(api, "/rules/audit").text("tbody tr")
    assert all(part in entry for part in ("Edited renamed", '"threshold": 0.5', "mara"))


def test_a_rename_takes_another_rules_place_only_when_told_to(api):
    asked = Page(api, edit(api, name="second"), 409)
    assert len(api.get(RULES).json()["rules"]) == 2
    assert edit(api, name="second", replace=asked.values("[name=replace]")[0]).status_code == 303
    assert [rule["name"] for rule in api.get(RULES).json()["rules"]] == ["second"]


def test_an_edit_does_not_undo_one_that_was_made_meanwhile(api):
    stale = Page(api, "/rules/new?edit=first").form("#editor")
    edit(api, severity="high")
    assert "meanwhile" in Page(api, edit(api, stale, description="Mine"), 422).text(".problem")
