"""The public names, which later releases must keep, and the pages that list them."""

import inspect
from enum import Enum
from pathlib import Path

import click
import pytest

import iris_core
from iris_core import testing
from iris_core.cli.check import check
from iris_core.cli.test import test_command as iris_test
from iris_core.plugins import hooks
from support.generated import assert_current, table
from support.pages import blocks_of

PROMISED = Path(__file__).with_name("public_api.txt")
HOOKS = {name: hook for name, hook in vars(hooks).items() if name.startswith("register_")}
NAMES = {
    **{name: getattr(iris_core, name) for name in iris_core.__all__},
    **{f"testing.{name}": getattr(testing, name) for name in ("run", "assert_examples", "RuleRun")},
}
UNDOCUMENTABLE = {
    "Edit": "What `Text.edited` applies: `(start, end, replacement)`.",
    "FENCED_CODE": "The pattern for a block of code in Markdown.",
    "LIST_MARKER": "The pattern for what opens an item of a list.",
    "MONTHS": "The number of each month, by its names.",
    "Masker": "A function that yields a span for every secret in a `Text`.",
    "STOPWORDS": "The words that carry no meaning of their own.",
    "Outcome": "What `check` may yield: a `Finding`, `Notice`, `Measurement` or `Skip`.",
    "hookimpl": "The decorator that marks a pack's hooks.",
}


def parameters(name, function):
    """Yield a line for each parameter, so that adding an optional one removes no line."""
    listed = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(listed):
        place = f"{position}: " if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        if parameter.default is not parameter.empty:
            yield f"{name}({place}{parameter.name}=)"
        elif place:
            yield f"{name}({place}{parameter.name})"
    required = [p.name for p in listed if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires {', '.join(required) or 'nothing'}"


def members(name, cls):
    if issubclass(cls, Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in cls)
        return
    for base in (base for base in cls.__mro__ if base.__module__.startswith("iris_core")):
        for key in {*inspect.get_annotations(base), *vars(base)}:
            member = vars(base).get(key)
            function = getattr(member, "__func__", member)
            if key.startswith("_") or key in ("model_config", "model_post_init"):
                continue
            is_method = inspect.isfunction(function)
            yield from parameters(f"{name}.{key}", function) if is_method else [f"{name}.{key}"]


def surface():
    for name, item in (NAMES | HOOKS).items():
        yield name
        if inspect.isclass(item):
            yield from members(name, item)
        elif inspect.isfunction(item):
            yield from parameters(name, item)
    yield from parameters("Evaluator", iris_core.Evaluator)
    yield from parameters("Scanner", iris_core.Scanner)
    yield from parameters("class Rule", iris_core.Rule.__init_subclass__)


def summary(name, item):
    return UNDOCUMENTABLE.get(name) or inspect.cleandoc(item.__doc__).partition("\n\n")[0]


def test_no_promised_name_or_signature_has_gone():
    assert set(PROMISED.read_text().splitlines()) - set(surface()) == set()


def test_every_public_name_is_promised():
    assert set(NAMES | HOOKS) - set(PROMISED.read_text().splitlines()) == set()


def test_the_page_lists_every_name():
    rows = [(f"`{name}`", summary(name, item)) for name, item in NAMES.items()]
    assert_current("python-api.md", "names", table(["Name", "What it is"], rows))


def test_every_hook_is_documented():
    rows = [(f"`{name}`", summary(name, hook)) for name, hook in HOOKS.items()]
    assert_current("writing-a-pack.md", "hooks", table(["Hook", "What to do"], rows))


@pytest.mark.parametrize(("page", "command"), [("cli.md", check), ("testing.md", iris_test)])
def test_every_option_is_documented(page, command):
    records = (option.get_help_record(click.Context(command)) for option in command.params)
    rows = [(f"`{usage}`", text) for usage, text in filter(None, records)]
    assert_current(page, command.name, table(["Option", "Meaning"], rows))


@pytest.mark.parametrize("block", blocks_of("python-api.md", "python"))
def test_the_examples_run(block, capsys):
    exec(block.code, {})
    assert capsys.readouterr().out
