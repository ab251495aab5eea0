import json
import tomllib

import pytest

from iris_core import Evaluator
from iris_core.model.limits import Limits
from iris_core.rules.custom.file import RulesFile
from iris_core.rules.custom.types import rule_classes
from iris_core.rules.docs import aliases_of, docs_of, settings_of
from iris_core.settings.settings import EvalSettings, Settings
from iris_core.testing import assert_examples
from support.generated import assert_current, table
from support.pages import blocks_of

RULES = [active for active in Evaluator().ruleset.rules if active.origin == "built-in"]


def blocks(page, language):
    return [block.code for block in blocks_of(page, language)]


def settings_table(model):
    rows = [
        (
            f"`{model.model_fields[s.name].alias or s.name}`",
            f"`{json.dumps(s.default, ensure_ascii=False)}`",
            s.description,
        )
        for s in settings_of(model)
    ]
    return table(["Setting", "Default", "Meaning"], rows)


def rule_entry(active):
    rule_class = type(active.rule)
    docs = docs_of(rule_class)
    parts = [f"## {active.name}", docs.summary, docs.details]
    parts += [f"**It cannot catch:** {docs.misses}", f"**Fix:** {docs.fix}"]
    if rule_class.model_fields:
        parts.append(settings_table(rule_class))
    return "\n\n".join(filter(None, parts))


@pytest.mark.parametrize("active", RULES, ids=lambda active: active.name)
def test_every_rule_documents_itself_truly(active):
    rule_class = type(active.rule)
    assert_examples(rule_class)
    assert docs_of(rule_class).misses
    assert docs_of(rule_class).fix
    assert all(setting.description for setting in settings_of(rule_class))


def test_the_rules_page_is_current():
    assert len(RULES) == 26
    rows = [
        (
            f"[`{active.name}`](#{active.name})",
            active.category,
            active.rule.meta.kind,
            active.role,
            ", ".join(sorted(active.rule.meta.needs)),
        )
        for active in RULES
    ]
    overview = table(["Rule", "Category", "Kind", "Role", "Needs"], rows)
    assert_current("rules.md", "rules", "\n\n".join([overview, *map(rule_entry, RULES)]))


def test_the_settings_page_is_current():
    assert_current("settings.md", "eval", settings_table(EvalSettings))
    assert_current("settings.md", "limits", settings_table(Limits))


def test_the_custom_types_table_is_current():
    def keys(rule_class):
        for name, field in rule_class.model_fields.items():
            first, *others = aliases_of(field) or [name]
            yield f"`{first}`" + (f" (or {', '.join(f'`{o}`' for o in others)})" if others else "")

    rows = [(f"`{c.meta.name}`", ", ".join(keys(c)), docs_of(c).summary) for c in rule_classes()]
    assert_current("custom-rules.md", "types", table(["Type", "Config", "Check"], rows))


@pytest.mark.parametrize(
    "written", blocks("settings.md", "toml") + blocks("custom-rules.md", "toml")
)
def test_the_pages_project_files_load(written):
    ruleset = Evaluator(Settings.model_validate(tomllib.loads(written))).ruleset
    assert not ruleset.problems
    assert not ruleset.warnings


def test_the_pages_rules_file_loads(tmp_path):
    file = RulesFile.in_home(tmp_path)
    file.path.write_text(blocks("custom-rules.md", "json")[0])
    assert [rule.name for rule in file.read().rules] == ["brief"]
