"""Tell from a call's tool and arguments whether it reads the world or changes it."""

import re
from enum import Enum, auto
from functools import lru_cache

from ..text.terms import stem
from .steps import Step


class Effect(Enum):
    """What a call does. `RUNS` is for tests, builds and scripts, whose point is their result."""

    READS = auto()
    ACTS = auto()
    RUNS = auto()
    UNKNOWN = auto()


_VERBS = {
    Effect.READS: """get read list find search fetch lookup look query view show describe check cat
    inspect retrieve browse grep glob ls count calculate think scan download screenshot
    buscar consultar leer listar obtener ver chercher lire suchen lesen""",
    Effect.ACTS: """add append apply approve archive assign block book buy cancel change charge
    clear click close commit copy create delete deploy disable drop edit enable exchange fill
    forward grant insert install invite issue lock mark merge migrate modify move notify patch pay
    place post publish push put refund register reject remove rename renew replace reply reschedule
    reserve reset restart restore return revoke save schedule send set share start stop submit
    subscribe sync transfer turn type unlock unsubscribe update upload upsert write
    actualizar agregar añadir borrar cambiar cancelar crear editar eliminar enviar escribir guardar
    modificar pagar reservar transferir envoyer creer modifier supprimer
    senden aendern erstellen""",
    Effect.RUNS: "test pytest mypy lint typecheck compile build",
}
_EFFECTS = {stem(verb): effect for effect, verbs in _VERBS.items() for verb in verbs.split()}
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_COMMAND_KEYS = ("command", "cmd", "script", "code")
_SHELL = re.compile(r"bash|shell|terminal|exec|command|^sh$", re.IGNORECASE)
_READ_COMMAND_LENGTH = 2000
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_REDIRECT = re.compile(r"(?<![\d&>-])>>?(?!&| ?/dev/null)|\bsed +-i")
_SEPARATOR = re.compile(r"&&|[|;\n]")
_READER = re.compile(
    r"(?:cd|cat|ls|[ef]?grep|rg|ag|find|head|tail|nl|wc|sed|awk|sort|uniq|pwd|echo|which|stat|file"
    r"|tree|diff|cmp|test|pgrep|ps|true|xargs grep|git (?:status|diff|log|show|grep|blame))(?!\S)"
)
_RUNNER = re.compile(
    r"(?:\b|_)(?:(?:py|unit|run)?tests?|jest|vitest|rspec|tox|mypy|tsc|(?:es)?lint|build|make)\b"
)


def name_words(name: str) -> list[str]:
    """Return the words of a tool's name, without the server's in `mcp__server__tool`."""
    return [word.lower() for word in _NAME_WORD.findall(name.rpartition("__")[2])]


def command_of(step: Step) -> str | None:
    """Return the shell command or code that a call ran, if it ran any."""
    given = step.input
    if isinstance(given, dict):
        is_shell = _SHELL.search(step.name) or "python" in step.name.lower()
        keys = _COMMAND_KEYS if is_shell else _COMMAND_KEYS[:2]
        given = next((given[key] for key in keys if key in given), None)
    elif not _SHELL.search(step.name):
        return None
    if isinstance(given, list):
        return " ".join(map(str, given))
    return given if isinstance(given, str) else None


def declared_read_only(step: Step) -> bool | None:
    """Return the `readOnlyHint` of the call's tool, if the catalogue gives one."""
    hint = (step.tool.annotations or {}).get("readOnlyHint") if step.tool else None
    return hint if isinstance(hint, bool) else None


def effect_of(step: Step) -> Effect:
    """Judge by the catalogue's hint, else the command, else the first verb in the tool's name."""
    read_only = declared_read_only(step)
    if read_only:
        return Effect.READS
    if (command := command_of(step)) is not None:
        return _command_effect(command[:_READ_COMMAND_LENGTH])
    effect = _name_effect(step.name)
    return Effect.ACTS if read_only is False and effect is not Effect.RUNS else effect


@lru_cache(maxsize=1024)
def _name_effect(name: str) -> Effect:
    effects = (_EFFECTS.get(stem(word)) for word in name_words(name))
    return next(filter(None, effects), Effect.UNKNOWN)


def _command_effect(command: str) -> Effect:
    bare = _QUOTED.sub("''", command)
    parts = [part.strip() for part in _SEPARATOR.split(bare)]
    unread = [part for part in parts if part and not _READER.match(part)]
    if _REDIRECT.search(bare):
        return Effect.ACTS
    if not unread:
        return Effect.READS
    is_check = _RUNNER.search(unread[-1]) and not unread[-1].startswith(("rm ", "git ", "mv "))
    return Effect.RUNS if is_check else Effect.ACTS
