import json
import re
import tomllib

import pytest

from support.packs import ACME

HEAD = "import click\nfrom iris_core import Rule, hookimpl\n"
RULE = HEAD + (
    "class Odd(Rule, category='safety'):\n    def check(self, subject):\n        {}\n"
    "register_rules = hookimpl(lambda: {})\n"
)
BROKEN_ON_LOADING = {
    "import fails": "import a_library_that_is_missing",
    "import exits": "raise SystemExit(0)",
    "hook raises": HEAD + "register_rules = hookimpl(lambda: 1 / 0)",
    "hook returns nonsense": HEAD + "register_rules = hookimpl(lambda: ['rule'])",
    "readers are nonsense": HEAD + "register_readers = hookimpl(lambda: 7)",
    "rule name reused": RULE.format("return []", "[Odd, Odd]"),
    "command name reused": HEAD + "register_commands = hookimpl(lambda: [click.Command('check')])",
    "unknown hook": HEAD + "register_rule = hookimpl(lambda: [])",
}
BROKEN_ON_RUNNING = {
    "rule raises": RULE.format("raise KeyError('x')", "[Odd]"),
    "rule exits": RULE.format("raise SystemExit(0)", "[Odd]"),
    "rule yields nonsense": RULE.format("yield 0.5", "[Odd]"),
}
BROKEN = BROKEN_ON_LOADING | BROKEN_ON_RUNNING


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_pack_is_named_and_lets_no_gate_pass(project, fault):
    project.install("odd", BROKEN[fault])
    result = project.check("fine")
    assert result.exit_code == 1
    assert "odd (iris-odd 1.2.3)" in result.stdout
    for lenient in ("--fail-on detector_veto", "--min-pass-rate 0"):
        assert project.check("fine", options=lenient).exit_code == 2
    assert "medium[acme.rude]" in project.check("rude").stdout


@pytest.mark.parametrize("fault", BROKEN_ON_LOADING)
def test_plugins_shows_a_broken_pack_until_it_is_turned_off(project, fault):
    project.install("odd", BROKEN[fault])
    result = project.iris("plugins")
    assert result.exit_code == 2
    assert re.search(r"odd +iris-odd +1\.2\.3 +broken", result.stdout)
    project.disable("odd")
    assert re.search(r"odd +iris-odd +1\.2\.3 +turned off", project.iris("plugins").stdout)
    assert project.check("fine").exit_code == 0


def test_plugins_says_what_each_pack_adds(project):
    result = project.iris("plugins")
    assert result.exit_code == 0
    assert re.search(r"acme +iris-acme +1\.2\.3 +loaded +3 rules, 1 masker\n", result.stdout)
    assert "Formats for --from: iris" in result.stdout


def test_a_pack_adds_a_command_and_a_slip_gets_the_nearest(project):
    command = "click.Command('greet', callback=lambda: click.echo('hello'))"
    project.install(
        "extra", f"{HEAD}print('hi')\nregister_commands = hookimpl(lambda: [{command}])"
    )
    assert project.iris("greet").stdout == "hello\n"
    assert "greet" in project.iris("--help").stdout
    assert "Did you mean 'greet'" in project.iris("gret").stderr


def test_rules_lists_roles_custom_rules_and_what_is_turned_off(project):
    (project.folder / "iris.toml").write_text(
        'eval.disabled_rules = ["acme.hunch"]\n'
        '[[custom_rules]]\nname = "short"\ntype = "max_length"\nseverity = "high"\n'
        "config.max_length = 9"
    )
    listing = project.iris("rules").stdout
    assert re.search(r"acme.token +safety +veto +critical +The answer holds a token", listing)
    assert re.search(r"short +custom +gate +high", listing)
    assert "Turned off: acme.hunch" in listing
    assert "max_length = 9" in project.iris("rules", "short").stdout
    assert "is turned off" in project.iris("rules", "acme.hunch").stderr


def test_a_rule_page_has_docs_settings_role_and_accuracy(project):
    counts = {"tp": 9, "fp": 1, "fn": 3, "tn": 7}
    proof = {"corpusVersion": "1", "labelling": "model-labelled", "rules": {"token": counts}}
    project.install("acme", ACME, proof=proof)
    page = project.iris("rules", "acme.token").stdout
    for part in ("tok_1234abcd", "Revoke it.", "veto:", "90%  (9 of 10", "20 cases: model-"):
        assert part in page
    page = project.iris("rules", "acme.rude").stdout
    assert "What counts as rude." in page
    assert "Unmeasured" in page


def test_the_settings_on_a_page_can_be_pasted_into_the_project_file(project):
    page = project.iris("rules", "acme.rude").stdout
    settings = page.partition("Settings\n")[2].partition("\n\n")[0]
    assert tomllib.loads(settings) == {"rules": {"acme": {"rude": {"pattern": "(?s)rude|<<.*>>"}}}}


def test_a_mistyped_rule_gets_the_nearest(project):
    result = project.iris("rules", "acme.tokn")
    assert result.exit_code == 2
    assert "Did you mean 'acme.token'" in result.stderr


@pytest.mark.parametrize(
    ("name", "pack"), [("shop", "shop"), ("iris-My-shop", "my_shop"), ("packs/class", "class")]
)
def test_new_pack_derives_its_names(project, name, pack):
    assert project.iris("new-pack", name).exit_code == 0
    folder = project.folder / name
    written = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    assert written["name"] == folder.name
    assert written["entry-points"] == {"iris": {pack: f"iris_{pack}"}}
    assert (folder / "src" / f"iris_{pack}" / "internal_link.py").is_file()
    case = (folder / "corpus/internal_link/test.jsonl").read_text().splitlines()[0]
    assert json.loads(case)["labels"] == {"internal_link": True}


@pytest.mark.parametrize("name", ["my pack", "9lives", "safety", "iris-core", "click", "site"])
def test_new_pack_refuses_a_bad_name_a_clash_or_a_used_folder(project, name):
    before = set(project.folder.rglob("*.toml"))
    assert project.iris("new-pack", name).exit_code == 2
    assert set(project.folder.rglob("*.toml")) == before
