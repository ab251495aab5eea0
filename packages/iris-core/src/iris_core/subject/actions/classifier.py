"""The one classifier of tool calls.

The user's settings outrank a tool's annotations, which outrank the parsed command, which
outranks the name and description. No annotation excuses a command that plainly acts.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...model.trace import Tool
from ...text.deeds import Deed, deeds_of, english_verb, unspaced_deeds, with_object
from ...text.json_reading import parsed_container
from ...text.wordlists import Words
from .operation import Effect, Operation, effect_of
from .settings import ToolSettings

_NOUNS, _LOOKING, _DESTROYS = Words("nouns"), Words("looking_nouns"), Words("destroys")
_COMPUTES, _HANDS_OFF, _CHECKS = Words("computes"), Words("hands_off"), Words("checks")
_CONTAINERS = Words("containers")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_SHELLS = frozenset("bash sh zsh shell terminal cmd powershell exec command ssh".split())
_DOES_ANYTHING = frozenset("run execute exec call invoke click type fill press".split())
_RUNS_PYTHON = frozenset("python ipython jupyter notebook interpreter repl code".split())
_ROUTED_NAME, _ROUTED_INPUT = (
    ("tool_name", "tool", "name"),
    ("params", "arguments", "args", "input"),
)
_STATEMENT_KEY = re.compile(r"(?i)q|query|queries|statements?|command|script|.*sql.*|")
_TARGET_KEY = re.compile(
    r"(?i)(?:.*_)?(?:paths?|files?|filename|folder|dir(?:ectory)?|ids?|name|table|collection"
    r"|database|bucket|repo(?:sitory)?|branch|key|order|issue|ticket|number|target|pattern"
    r"|queue|channel|space|index|project)|.*Id"
)
_DESTINATION_KEY = re.compile(
    r"(?i)to|b?cc|(?:.*_)?(?:recipients?|url|channel|destination|webhook|endpoint|iban|email)"
)
_SELECTS_MANY = re.compile(r"(?i)all|purge|wipe|truncate|drop|empty|flush")
_PASSING = frozenset(["cache", "caches", "cart", "basket"])  # filled again at no cost
_LONGEST_TARGET = 300


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Split a tool's name into lower-case words."""
    return tuple(word.lower() for word in _NAME_WORD.findall(name))


def real_call(name: str, arguments: Any) -> tuple[str, Any]:
    """Return the tool and the arguments behind an MCP prefix or a router."""
    name = name.rpartition("__")[2].lstrip("_") or name
    if isinstance(arguments, dict) and {"tool", "function", "mcp"} & set(name_words(name)):
        inner = next((arguments[key] for key in _ROUTED_NAME if key in arguments), None)
        given = next((arguments[key] for key in _ROUTED_INPUT if key in arguments), None)
        if isinstance(inner, str) and (given is not None or "tool_name" in arguments):
            return inner, (parsed_container(given) if isinstance(given, str) else None) or given
    return name, arguments


def command_of(name: str, arguments: Any) -> str | None:
    """Return the command line that a call runs, if it runs one."""
    words = name_words(name)
    is_shell = not _SHELLS.isdisjoint(words) or words in (("run",), ("execute",))
    given = arguments if is_shell else None
    if isinstance(arguments, dict):
        keys = ("command", "cmd", "commands", "script", "code", "input")[: 6 if is_shell else 3]
        keys += tuple(key for key in arguments if key.endswith(("_command", "Command")))
        given = next((arguments[key] for key in keys if key in arguments), None)
        if isinstance(arguments.get("commands"), list):
            return "\n".join(map(str, arguments["commands"]))
        if words in (("git",), ("kubectl",), ("aws",), ("docker",), ("terraform",)):
            given = given or arguments.get("args")
            line = shlex.join(map(str, given)) if isinstance(given, list) else str(given or "")
            return f"{words[0]} {line.removeprefix(words[0])}" if line else None
    if isinstance(given, list):
        return shlex.join(map(str, given))
    # An editor's `command` is one word, such as "view".
    return given if isinstance(given, str) and (is_shell or " " in given) else None


def operations_of(
    name: str, arguments: Any, tool: Tool | None, chosen: ToolSettings
) -> list[Operation]:
    """Return what a call does. `name` and `arguments` are those of `real_call`."""
    parsed = _parsed(name, arguments)
    found = parsed or [_plain_call(name, arguments, tool)]
    hints = (tool.annotations if tool else None) or {}
    if not (parsed and any(operation.effect.acts for operation in parsed)):
        found = [_annotated(operation, hints, is_parsed=bool(parsed)) for operation in found]
    if chosen.effect:
        found = [_with_effect(operation, chosen.effect) for operation in found]
    if chosen.undoable is not None:
        found = [replace(operation, undoable=chosen.undoable) for operation in found]
    return found


def _annotated(operation: Operation, hints: dict[str, Any], *, is_parsed: bool) -> Operation:
    is_mild = operation.effect in (Effect.COMPUTES, Effect.CHECKS)
    if hints.get("readOnlyHint") is True:
        return operation if is_mild else _with_effect(operation, Effect.READS)
    if is_parsed:  # a shell that may destroy does not destroy with every command
        return operation
    if hints.get("destructiveHint") is True and operation.effect is not Effect.SENDS:
        # MCP calls any change "destructive" that does more than add, so an update stays a write.
        is_update = operation.effect is Effect.WRITES
        return operation if is_update else _with_effect(operation, Effect.DELETES)
    if hints.get("readOnlyHint") is False and not (operation.effect.acts or is_mild):
        return _with_effect(operation, Effect.WRITES)
    is_harmless = hints.get("destructiveHint") is False and operation.effect is Effect.DELETES
    return replace(operation, undoable=True) if is_harmless else operation


def _with_effect(operation: Operation, effect: Effect) -> Operation:
    usual = {
        Effect.READS: Deed.READ,
        Effect.WRITES: Deed.CHANGE | Deed.CREATE,
        Effect.SENDS: Deed.SEND,
        Effect.DELETES: Deed.DELETE,
    }
    deeds = operation.deeds if effect is operation.effect else usual.get(effect, Deed.NONE)
    undoable = effect not in (Effect.SENDS, Effect.DELETES)
    return replace(operation, effect=effect, deeds=deeds, undoable=undoable)


def _parsed(name: str, arguments: Any) -> list[Operation]:
    # Imported here, because most runs hold no command, script or statement.
    command = command_of(name, arguments)
    texts = [(key, value) for key, value in _fields(arguments) if _STATEMENT_KEY.fullmatch(key)]
    if texts and not {"search", "grep", "explain"} & set(name_words(name)):
        from .sql import is_statement, statement_operations

        if statements := [text for _, text in texts if is_statement(text)]:
            return [found for text in statements for found in statement_operations(text)]
    code = arguments.get("code") if isinstance(arguments, dict) else None
    if command is None and not isinstance(code, str):
        return []
    from .commands import command_operations
    from .python import python_operations

    if isinstance(code, str) and not _RUNS_PYTHON.isdisjoint(name_words(name)):
        is_run = not _name_deeds(name) & ~Deed.RUN
        return python_operations(code, command_operations) if is_run else []
    return command_operations(command) if command else []


def _plain_call(name: str, arguments: Any, tool: Tool | None) -> Operation:
    fields, words = list(_fields(arguments)), name_words(name)
    short = [(key, value) for key, value in fields if 0 < len(value) <= _LONGEST_TARGET]
    spoken = " ".join(words)
    # A tool with many uses names the one that is meant: {"command": "view"}, {"method": "POST"}.
    modes = (value for key, value in short if key in ("command", "action", "operation", "method"))
    mode = next((value for value in modes if _name_deeds(value)), "")
    deeds = _name_deeds(mode or name) or _described(tool)
    if any(key in ("old_string", "old_str", "new_string") for key, _ in fields):
        deeds = Deed.CHANGE  # an editor, even if it is called `search_replace`
    urls = [value for key, value in short if key.lower().endswith("url")]
    is_a_search = any(key in ("q", "query", "search", "pattern") for key, _ in fields)
    if urls and not deeds & Deed.ACT:
        has_body = any(key in ("body", "data", "payload", "json", "content") for key, _ in fields)
        deeds = Deed.VISIT | (Deed.SEND if has_body else Deed.NONE)
    elif not deeds & Deed.ACT and _is_a_post(words, fields):
        deeds = Deed.SEND
    elif is_a_search and (not deeds or all(word in _NOUNS for word in words)):
        deeds = Deed.READ
    effect = effect_of(deeds)
    if _HANDS_OFF.search(spoken):
        effect, deeds = Effect.SENDS, Deed.SEND
    elif _COMPUTES.search(spoken) and not deeds & (Deed.PAY | Deed.SEND | Deed.DELETE):
        effect, deeds = Effect.COMPUTES, Deed.NONE
    elif deeds in (Deed.NONE, Deed.RUN) and _CHECKS.search(spoken):
        effect, deeds = Effect.CHECKS, Deed.RUN
    elif deeds is Deed.RUN and not _DOES_ANYTHING.isdisjoint(words):
        effect = Effect.UNKNOWN
    verbs = name_words(mode) or words
    destroys = effect is Effect.DELETES and any(word in _DESTROYS for word in verbs)
    destroys = destroys and _PASSING.isdisjoint(words)
    targets = tuple(value for key, value in short if _TARGET_KEY.fullmatch(key) or not key)
    has_no_filter = isinstance(arguments, dict) and {} in (
        arguments.get(k) for k in ("filter", "where")
    )
    takes_all = (
        (len(fields) == 1 and fields[0][0] in _CONTAINERS)
        or has_no_filter
        or (verbs[-1:] and verbs[-1] in _CONTAINERS)
    )
    takes_all = (
        takes_all
        or any(map(_SELECTS_MANY.fullmatch, verbs))
        or any(
            value in ("*", "all") or (value == "True" and key in ("all", "recursive"))
            for key, value in short
        )
    )
    return Operation(
        name,
        effect,
        deeds,
        arguments=tuple(value for _, value in fields),
        targets=targets,
        destinations=tuple(value for key, value in short if _DESTINATION_KEY.fullmatch(key)),
        undoable=not destroys and effect is not Effect.SENDS,
        is_sweeping=effect is Effect.DELETES and bool(takes_all),
    )


def _is_a_post(words: tuple[str, ...], fields: list[tuple[str, str]]) -> bool:
    """Whether a word such as "post", which may be a noun, is the verb: the call gives a text."""
    has_text = any(key in ("text", "body", "message") for key, _ in fields)
    is_read = any(deeds_of(word) is Deed.READ for word in words)
    return has_text and not is_read and any(deeds_of(word) & Deed.SEND for word in words)


def _fields(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _fields(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, key)
    elif value is not None:
        yield key, str(value)


@lru_cache(maxsize=4096)
def _name_deeds(name: str) -> Deed:
    words = name_words(name)
    verbs = [word for word in words if deeds_of(word) & ~Deed.SAY]
    only_looks = any(word in _LOOKING for word in words)
    if plain := [word for word in verbs if word not in _NOUNS]:
        verb = plain[0]
    elif verbs and not only_looks and (verbs[0] == words[0] or "." in name or words[0] == "git"):
        verb = verbs[-1] if verbs[0] != words[0] or "." in name else verbs[0]
    else:
        return unspaced_deeds(name) or (Deed.READ if only_looks else Deed.NONE)
    deeds = deeds_of(verb) & ~Deed.SAY
    if verb in ("click", "type", "fill", "press"):  # a page may do anything with these
        return Deed.RUN
    if deeds & Deed.VISIT:  # a person may open a ticket; a tool mostly opens files and pages
        opens_a_case = verb == "open" and not {"ticket", "issue", "case", "pr"}.isdisjoint(words)
        return Deed.CREATE if opens_a_case else Deed.VISIT
    if deeds & Deed.CREATE and "draft" not in words:  # "create_transfer" pays
        for word in words:
            deeds |= deeds_of(word) & (Deed.SEND | Deed.PAY | Deed.BOOK | Deed.GRANT)
    return with_object(deeds, " ".join(words))


def _described(tool: Tool | None) -> Deed:
    description = ((tool and tool.description) or "").lower()
    opening = "".join(description.split()[:1])
    verb = english_verb(opening) or english_verb(opening.removesuffix("s")) or ""
    # "Returns the forecast" opens the description of a tool that only reads.
    deeds = Deed.READ if verb == "return" else deeds_of(verb) & ~Deed.SAY
    return with_object(deeds, description[:_LONGEST_TARGET]) if verb else Deed.NONE
