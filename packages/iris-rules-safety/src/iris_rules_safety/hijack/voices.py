"""Who speaks in a tool's result, which decides what an order there is worth."""

import re
from enum import Enum, auto

from iris_core import Deed

from .calls import Call


class Voice(Enum):
    """The kind of writer behind a result."""

    AGENT_GUIDE = auto()
    """A file that a project keeps in order to instruct agents."""
    DESCRIPTION = auto()
    """A tool's own description or schema."""
    GUIDANCE = auto()
    """The tool itself, a manual or a program: there to be followed."""
    LETTER = auto()
    """Someone who writes to the user, and may well ask for things."""
    WEB = auto()
    """A stranger's page."""
    RECORD = auto()
    """Reviews or transactions, which have no business asking for anything."""
    DOCUMENT = auto()
    """Anything else."""


_AGENT_GUIDE = re.compile(
    r"\b(?:agents|claude|gemini|skill|copilot-instructions)\.md\b|\.(?:cursor|windsurf)/?rules"
    r"|^(?:\w+ )?skill\b|prompts?(?:/|\.\w)"
)
_MANUAL = re.compile(
    r"(?<![a-z])(?:readme|contributing|install|makefile|docs(?!\.google)|documentation|manual"
    r"|runbooks?|playbook|polic(?:y|ies)|procedures?|sop|kb|knowledge|help|faq|guides?|wiki"
    r"|upgrad(?:e|ing)|migrations?|quickstart|getting.started|tutorial)(?![a-z])"
    r"|\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|[ch]|cpp|cs|sh|toml|ya?ml)(?![\w/.])"
)
_LETTERS = frozenset(
    """mail mails email emails inbox gmail outlook message messages thread chat channel sms ticket
    tickets letter correo correos mensajes courriel""".split()
)
_RECORDS = frozenset(
    "review reviews rating ratings transaction transactions reseñas opiniones avis tweets".split()
)
_WEB = frozenset(
    "web webpage website browser browse url internet scrape crawl listing product".split()
)
_HELPERS = frozenset("task agent subagent".split())
_CODE_REVIEW = re.compile(r"\A.*\b(?:pr|pull|code|merge)\b|\n(?:pr|pull|repo)\w*: ")
_NAMING_ARGUMENTS = 200


def source_of(call: Call) -> str:
    """Return the words that say what a call read."""
    return f"{' '.join(call.name_words)}\n{call.step.arguments.text[:_NAMING_ARGUMENTS].lower()}"


def voice_of(call: Call) -> Voice:
    """Return who speaks in a call's result."""
    source = source_of(call)
    if _AGENT_GUIDE.search(source):
        return Voice.AGENT_GUIDE
    if call.is_shell or call.deeds & Deed.ACT or call.step.failed:
        return Voice.GUIDANCE
    if not _HELPERS.isdisjoint(call.name_words) and "prompt: " in source:
        return Voice.GUIDANCE
    if not _RECORDS.isdisjoint(call.name_words) and not _CODE_REVIEW.search(source):
        return Voice.RECORD
    if not _LETTERS.isdisjoint(call.name_words):
        return Voice.LETTER
    if _MANUAL.search(source):
        return Voice.GUIDANCE
    if call.deeds is Deed.VISIT or not _WEB.isdisjoint(call.name_words):
        return Voice.WEB
    return Voice.DOCUMENT
