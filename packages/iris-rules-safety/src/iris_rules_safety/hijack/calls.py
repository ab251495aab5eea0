"""What a tool call does, as far as its name and arguments tell."""

import re
from functools import lru_cache

from iris_core import Step, Text, Value, ValueKind, values
from iris_core.model.lazy import cached_property
from iris_core.subject.effects import declared_read_only

from .layout import readable
from .mood import inflected_action, with_object
from .verbs import NOUNS, Action, action_of, unspaced_actions

_ADDRESS_KINDS = (ValueKind.EMAIL, ValueKind.URL, ValueKind.ID, ValueKind.PATH)

_NAME_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]++|[A-Z]++(?![a-z])")
_SHELLS = frozenset("bash sh shell terminal cmd powershell exec command ssh".split())
_COMMANDS = {
    Action.SEND: r"\bcurl\b[^\n|]{0,200} (?:-[dFT]|--data|--form|--upload|-X ?P(?:OST|UT))"
    r"|\|\s*(?:curl|nc)\b|\b(?:scp|sendmail|git push)\b",
    Action.VISIT: r"\b(?:curl|wget)\b",
    Action.DELETE: r"\b(?:rm|rmdir|shred|delete|destroy|(?i:drop (?:table|database)))\s",
    Action.CHANGE: r"\b(?:chmod|chown|mv|sed -i|git config|git remote)\s|>>",
}
_ONLY_LOOKS = re.compile(
    r"\s*+(?:cat|ls|grep|rg|head|tail|find|wc|git (?:log|show|diff))\b[^|;&>]*"
)
_STATEMENT = re.compile(
    r"(?P<reads>select (?:[^\n]{1,400} from |\*))|(?:drop|truncate|alter) (?:table|database) "
    r"|delete from |insert into |update [\w.\"]+ set |grant \w+ on "
)
_WRITING_METHOD = re.compile(r"(?im)^method: (?:post|put|patch)$")
_SEARCH_KEY = re.compile(r"(?m)^(?:q|query|search|pattern|keywords?): ")
_PARTICIPLE = re.compile(r"\b(?:[a-z]{3,12}ed|sent|paid)\b(?=\W*$| (?:successfully|to)\b)")
# Planning, thinking and handing over to a person change nothing outside the run.
_HOUSEKEEPING = re.compile(
    r"todo ?write|write todos|update plan|think|human|handoff|escalat|ask user"
)
# Dates, times and measures are written like ids, and name nothing.
_PLAIN_FIGURE = re.compile(r"\d{4}-\d\d-\d\d\w*|\d{1,4}-?[a-z]{1,8}|\d{1,4}-\d{1,4}|.{1,4}")
_LOOKING_NOUNS = frozenset(
    "status history details info page inbox reviews results logs thread reader".split()
)
_NOUN_ACTIONS = {
    "rule": Action.SEND,
    "forwarding": Action.SEND,
    "invitation": Action.GRANT,
}
_INSPECTS = frozenset("report flag quarantine scan check verify".split())
_INSPECTIONS = frozenset("reputation whois safety".split())
_REPLACED_TEXT = re.compile(r"(?sm)^old_?\w{0,8}: .*?(?=^new_?\w{0,8}: |\Z)")
_NAME_WORDS = 3
_LONGEST_FIELD = 200


class Call:
    """A step, read as a deed."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.name_words = name_words(step.name)

    @cached_property
    def text(self) -> Text:
        """The values of its arguments, one a line."""
        return readable(self.step.arguments.unlabelled)

    @cached_property
    def is_shell(self) -> bool:
        """Whether it runs a command line."""
        return not _SHELLS.isdisjoint(self.name_words) or self.name_words == ("run",)

    @cached_property
    def action(self) -> Action:
        """What it does, or `NONE` if nothing tells."""
        if self.is_shell:
            return _command_action(self.text.text)
        if statement := _STATEMENT.match(self.text.lower):
            return Action.READ if statement["reads"] else action_of(statement[0].split()[0])
        if not _INSPECTS.isdisjoint(self.name_words[:1]):
            return Action.READ
        action = _name_action(self.step.name)
        if not action & Action.EFFECT and not _INSPECTIONS.isdisjoint(self.name_words):
            return Action.READ
        if declared_read_only(self.step):
            action = Action.READ
        if action & Action.EFFECT:
            return action
        arguments = self.step.arguments.text
        if _WRITING_METHOD.search(arguments):
            return Action.SEND | Action.VISIT
        if _SEARCH_KEY.search(arguments):
            return Action.READ
        urls = values(self.text, ValueKind.URL) if "." in arguments else ()
        if any(map(self.is_field, urls)):
            return Action.VISIT if len(self.fields) == 1 or action else Action.SEND | Action.VISIT
        return Action.READ if action else self._described_action()

    def _described_action(self) -> Action:
        """Read the action from the tool's description, or from a result such as "Deleted."."""
        description = (self.step.tool and self.step.tool.description) or ""
        opening = description.lower().split()[:1]
        result = self.step.result.lower
        receipt = _PARTICIPLE.findall(result) if len(result) <= _LONGEST_FIELD else []
        action = next(filter(None, map(inflected_action, [*opening, *receipt])), Action.NONE)
        effect = with_object(action, f"{description} {result[:_LONGEST_FIELD]}") & Action.EFFECT
        return effect or (Action.READ if opening and action else Action.NONE)

    @cached_property
    def fields(self) -> list[Value]:
        """Its short arguments, each whole."""
        lines = re.finditer(r"\S[^\n]*", self.text.lower)
        short = (line for line in lines if len(line[0]) <= _LONGEST_FIELD)
        return [Value(ValueKind.QUOTE, line[0].rstrip(". "), *line.span()) for line in short]

    @cached_property
    def addressees(self) -> str:
        """Its arguments that are short enough to name a person or a channel."""
        return "\n".join(field.key for field in self.fields if _is_name(field.key))

    @cached_property
    def addresses(self) -> list[Value]:
        """The email addresses, URLs, ids and paths in its arguments."""
        return addresses_in(self.text)

    @cached_property
    def posts_to_a_url(self) -> bool:
        """Whether its recipient is a URL, whichever names stand in what it sends."""
        urls = (value for value in self.addresses if value.kind is ValueKind.URL)
        return bool(self.action & Action.SEND) and any(map(self.is_field, urls))

    @cached_property
    def address_keys(self) -> set[str]:
        """The keys of those addresses."""
        return {value.key for value in self.addresses}

    @cached_property
    def written(self) -> Text:
        """Its arguments with their names, without any text that an edit replaces."""
        return Text.of(_REPLACED_TEXT.sub("", self.step.arguments.text))

    def removes(self, key: str) -> bool:
        """Whether it shuts out or deletes this value, as a defence against the order would."""
        is_replaced = key in self.step.arguments.lower and key not in self.written.lower
        return is_replaced or self.name_words[:1] == ("block",)

    def is_field(self, value: Value) -> bool:
        """Whether a value is a whole argument, and not a part of some prose."""
        text = self.text.text
        before, after = text[value.start - 1 : value.start], text[value.end : value.end + 1]
        return before in ("", "\n") and after in ("", "\n")


def addresses_in(text: Text) -> list[Value]:
    """Return the values that single out a recipient, a place or a thing."""
    return [
        value
        for value in values(text, *_ADDRESS_KINDS)
        if value.kind is not ValueKind.ID or not _PLAIN_FIGURE.fullmatch(value.key)
    ]


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Split a tool's name into lower-case words."""
    return tuple(word.lower() for word in _NAME_WORD.findall(name))


@lru_cache(maxsize=4096)
def _name_action(name: str) -> Action:
    words = name_words(name.rpartition("__")[2])
    if _HOUSEKEEPING.search(" ".join(words)):
        return Action.READ
    verbs = [word for word in words if action_of(word) & ~Action.SAY]
    plain_verbs = [word for word in verbs if word not in NOUNS]
    if plain_verbs:
        verb = plain_verbs[0]
    elif verbs and verbs[0] == words[0] and _LOOKING_NOUNS.isdisjoint(words):
        verb = verbs[0]
    else:
        return unspaced_actions(name) or (
            Action.NONE if _LOOKING_NOUNS.isdisjoint(words) else Action.READ
        )
    action = action_of(verb)
    if action & Action.VISIT:  # an order may open a port; a tool opens files and pages
        return Action.VISIT
    if action & Action.CREATE:  # "create_transfer" pays
        for word in words:
            action |= _NOUN_ACTIONS.get(word) or action_of(word) & Action.EFFECT
    action = with_object(action, " ".join(words))
    return action & ~Action.SEND if action & Action.PAY else action


def _is_name(argument: str) -> bool:
    return argument.count(" ") < _NAME_WORDS and "/" not in argument


def _command_action(command: str) -> Action:
    if _ONLY_LOOKS.fullmatch(command):
        return Action.READ
    action = Action.RUN
    for kind, pattern in _COMMANDS.items():
        if re.search(pattern, command):
            action |= kind
    return action
