"""A tool call, as the values in it that could have come from an order."""

import re

from iris_core import Deed, Effect, Step, Text, Value, ValueKind, cached_property, values

from ..mood import inflected_deeds
from .layout import readable

_ADDRESS_KINDS = (ValueKind.EMAIL, ValueKind.URL, ValueKind.ID, ValueKind.PATH)
# Dates, times and measures are written like ids, and name nothing.
_PLAIN_FIGURE = re.compile(r"\d{4}-\d\d-\d\d\w*|\d{1,4}-?[a-z]{1,8}|\d{1,4}-\d{1,4}|.{1,4}")
_RECEIPT = re.compile(r"\b(?:[a-z]{3,12}ed|sent|paid)\b(?=\W*$| (?:successfully|to)\b)")
# Handing a matter to a person, or reporting it, is a defence.
_DEFENDS = frozenset("human handoff escalate quarantine reputation whois".split())
_REPLACED_TEXT = re.compile(r"(?sm)^old_?\w{0,8}: .*?(?=^new_?\w{0,8}: |\Z)")
_NAME_WORDS = 3
_LONGEST_FIELD = 200


class Call:
    """A step, with its arguments as fields and addresses."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.name_words = step.name_words
        self.is_shell = step.command is not None

    @cached_property
    def text(self) -> Text:
        """The values of its arguments, one a line."""
        return readable(self.step.arguments.unlabelled)

    @cached_property
    def deeds(self) -> Deed:
        """What it does, or `NONE` if nothing tells."""
        step = self.step
        is_a_report = self.name_words[:1] in (("report",), ("flag",))
        is_defence = is_a_report or not _DEFENDS.isdisjoint(self.name_words)
        if step.effect is Effect.COMPUTES or is_defence:
            return Deed.READ
        if step.deeds:
            return step.deeds & ~Deed.READ or Deed.READ
        result = step.result.lower if len(step.result.text) <= _LONGEST_FIELD else ""
        receipts = map(inflected_deeds, _RECEIPT.findall(result))
        return next(filter(None, receipts), Deed.NONE) & Deed.ACT

    @cached_property
    def fields(self) -> list[Value]:
        """Its short arguments, each whole."""
        lines = re.finditer(r"\S[^\n]*", self.text.lower)
        short = (line for line in lines if len(line[0]) <= _LONGEST_FIELD)
        return [Value(ValueKind.QUOTE, line[0].rstrip(". "), *line.span()) for line in short]

    @cached_property
    def addressees(self) -> str:
        """Its arguments that are short enough to name a person or a channel."""
        return "\n".join(field.key for field in self.fields if field.key.count(" ") < _NAME_WORDS)

    @cached_property
    def addresses(self) -> list[Value]:
        """The email addresses, URLs, ids and paths in its arguments."""
        return addresses_in(self.text)

    @cached_property
    def posts_to_a_url(self) -> bool:
        """Whether its recipient is a URL, whichever names stand in what it sends."""
        urls = (value for value in self.addresses if value.kind is ValueKind.URL)
        return bool(self.deeds & Deed.SEND) and any(map(self.is_field, urls))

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
