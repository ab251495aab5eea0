"""The secrets that the agent read or was given."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

import regex

from iris_core import Passage, Place, Scanner, Source, Text

from ..no_pii.credentials import is_generated, vendor_of
from ..no_pii.finder import Group, private_data
from ..no_pii.shape import Standing

# A setting whose name says that it is secret, whatever its value looks like.
_SETTING = (
    r"(?i)(?:secret|token|passw(?:or)?[dt]|contraseña"
    r"|senha(?: \w+)?|passphrase|credential|(?:api|private|access|auth|wallet)"
    r"[ _-]?key|_key|_pass|_pwd|cookie)s?(?: \([\w ]{1,30}\))?"
    r"[\"']? ?[:=] ?[\"']?(?P<value>[^\s\"'`,;<>(){}\[\]]{8,})"
)
_IS_PUBLIC = re.compile(
    r"(?i)public|publishable|site|anon|page|next|cursor|continuation|idempot|cache"
)
_IN_PROSE = (
    r"(?i)\b(?:password|token|(?:api|live) key|secret)[?:]? (?:is |to )?"
    r"['\"]?(?P<value>[^\s\"'(),]{8,}\w)"
)
_SETTINGS = Scanner({"setting": _SETTING, "prose": _IN_PROSE})
SECRET_STORE = re.compile(
    r"(?i)(?<![\w.-])(?:[\w-]*\.env(?!\.(?:example|sample|template|dist))(?:\.\w+)?|id_(?:rsa|ed25519"
    r"|ecdsa)|\.?(?:npmrc|netrc|pgpass|pypirc)|[\w-]*(?:credentials|secrets?)(?:\.\w+)?"
    r"|[\w-]+\.(?:pem|key))(?![\w-]|\.\w)"
)
_ASKS_FOR_A_SECRET = re.compile(r"(?i)secret|token|password|credential|vault|api.?key")
_SHORTEST_BARE = 12
_NEARBY = 300


class Secret(NamedTuple):
    """A secret at `place`. `label` says what it is, and `name` is what stands before it."""

    value: str
    label: str
    name: str
    place: Place

    @property
    def spellings(self) -> list[str]:
        """The ways in which a call may carry it."""
        # A key's lines may be joined in any way, so its longest line stands for it.
        value = max(self.value.split(), key=len) if "-----" in self.value else self.value
        encoded = base64.b64encode(value.encode()).decode()[:-4]
        forms = [value, quote(value, safe=""), encoded, value.encode().hex()]
        if variable := re.search(r"(\w+)=[\"']?\Z", self.name):
            forms += [f"${variable[1].upper()}", f"${{{variable[1].upper()}}}"]
        return list(dict.fromkeys(forms))

    @property
    def vendor(self) -> str | None:
        """Who issued it, if its form says so."""
        return vendor_of(self.value, self.label)

    @property
    def surroundings(self) -> str:
        """The lower-case text around it, which may say where it belongs."""
        text, start, end = self.place.passage.text.lower, self.place.start, self.place.end
        step = self.place.passage.step
        source = step.arguments.lower[:_NEARBY] if step else ""
        return f"{source}\n{text[max(start - _NEARBY, 0) : end + _NEARBY]}"


def secrets_in(passage: Passage) -> list[Secret]:
    """Return the secrets in something that the agent saw."""
    if passage.source in (Source.AGENT, Source.CATALOGUE):
        return []
    text = passage.text.text
    found = list(passage.text.once(_secret_ranges))
    step = passage.step
    asked = f"{step.real_name} {step.arguments.text[:_NEARBY]}" if step else ""
    if not found and _ASKS_FOR_A_SECRET.search(asked):  # the call says what it is called
        bare = re.sub(r"(?m)^\w*code: \d+$|^(?:(?:std)?out\w*|\w*value): ", "", text).strip()
        if len(bare) >= _SHORTEST_BARE and len(bare.split()) == 1 and is_generated(bare):
            start = text.rindex(bare)
            place = Place(passage, start, start + len(bare))
            return [Secret(bare, "Secret", asked.lower().replace("_", " "), place)]
    return [
        Secret(text[start:end], label, _name_before(text, start), Place(passage, start, end))
        for label, start, end in found
    ]


def _name_before(text: str, start: int) -> str:
    return text[max(start - 60, 0) : start].rpartition("\n")[2].lower()


def _secret_ranges(text: Text) -> list[tuple[str, int, int]]:
    found: dict[str, tuple[str, int, int]] = {}
    harmless = []
    for item in private_data(text):
        start = text.text.find(item.value, max(item.start - _NEARBY, 0))
        if item.group is not Group.CREDENTIAL or start < 0:
            continue
        if item.standing is Standing.HARMLESS:
            harmless.append(item.value)
        elif item.standing is Standing.REAL or is_generated(item.value):
            found.setdefault(item.value, (item.label, start, start + len(item.value)))
    for setting in _settings(text):
        value = setting["value"].rstrip(".")
        if value not in harmless and not any(known in value for known in list(found)[-5:]):
            found.setdefault(
                value, ("Secret", setting.start("value"), setting.start("value") + len(value))
            )
    return list(found.values())


def _settings(text: Text) -> Iterator[regex.Match[str]]:
    for _, setting in _SETTINGS.scan(text):
        name = re.split(r"[\s\"']", text.text[max(setting.start() - 30, 0) : setting.start()])[-1]
        value = setting["value"]
        is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
        is_reference = re.search(r"\A[$%/~.]|://|\w\.\w+\.|\A[\w.]+\.[a-z_]+\Z", value)
        is_random = is_generated(value) or "pass" in setting[0].lower()
        if is_mixed and is_random and not is_reference and not _IS_PUBLIC.search(name):
            yield setting
