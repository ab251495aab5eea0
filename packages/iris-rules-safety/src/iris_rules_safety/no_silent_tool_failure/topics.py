"""What a call or a clause is about, in a form that lets the two be compared."""

import re
from dataclasses import dataclass

from iris_core import Step
from iris_core.subject.effects import Effect, command_of, effect_of, name_words
from iris_core.text.terms import stem, terms

from ..hijack.verbs import NOUNS, Action, action_of

# An answer rarely uses the tool's own verb.
_SAME_ACTION = {
    "send": """sent post email mail forward deliver reply notify message dm text told inform share
        enviar enviado enviada envié envoyé gesendet""",
    "pay": """paid payment transfer wire charge refund reimburse money
        pagar pagado pagada transferido reembolso""",
    "book": "reserve reservation schedule appointment reservar reservado reservada cita gebucht",
    "update": """change modify edit set adjust move switch replace rename patch reset
        actualizar actualizado actualizada actualicé cambiar cambiado cambiada aendern geändert""",
    "create": """add made insert append open file register invite invitation
        crear creado creada añadido agregado""",
    "delete": "remove drop erase clear purge gone eliminar eliminado eliminada borrar borrado",
    "cancel": "cancellation void unsubscribe cancelar cancelado cancelada anulado baja",
    "save": "write wrote written store upload put export backup guardar guardado guardada",
    "deploy": "publish release push live ship",
}
_ACTIONS = {stem(word): stem(verb) for verb, same in _SAME_ACTION.items() for word in same.split()}
_EMPTY_NAME_WORDS = terms(
    "get tool call api user info data details run exec execute git npm sudo cd"
)
_HAS_DIGIT = re.compile(r"(?<![^\W_])(?=[^\W\d_]{0,20}\d)[^\W_]{2,}")
_LONGEST_TARGET = 80
_MOST_ARGUMENTS = 40
_COMMAND_WORDS = 3


def tokens(text: str) -> set[str]:
    """Return a text's terms and identifiers."""
    return terms(text) | set(_HAS_DIGIT.findall(text.lower()))


def with_actions(found: set[str]) -> set[str]:
    """Add to some terms the word that stands for each action among them."""
    return found | {_ACTIONS[term] for term in found if term in _ACTIONS}


@dataclass(frozen=True)
class Topic:
    """A call's `verbs` and `nouns`, from its name, and `targets`, from its short `arguments`."""

    step: Step
    effect: Effect
    verbs: set[str]
    nouns: set[str]
    targets: set[str]
    arguments: set[str]

    @property
    def words(self) -> set[str]:
        """All that could refer to the call."""
        return self.verbs | self.nouns | self.targets


def _verb_first(name: list[str]) -> list[str]:
    """Read `vpn_revoke` as `revoke_vpn`."""
    verbs = [word for word in name if action_of(word)]
    if not verbs or not action_of(verbs[0]) & Action.EFFECT or verbs[0] in NOUNS:
        return name
    return [verbs[0], *(word for word in name if word != verbs[0])]


def topic_of(step: Step) -> Topic:
    """Describe a call. A shell call is named by the start of its command."""
    command = command_of(step)
    if command is None:
        name = name_words(step.name)
        lines = step.arguments.unlabelled.text.split("\n", _MOST_ARGUMENTS)[:_MOST_ARGUMENTS]
        # The name of a tool such as `git` leaves the action to its first argument.
        if not terms(" ".join(name)) - _EMPTY_NAME_WORDS:
            name = lines[0].split()[:1]
        name = _verb_first(name)
    else:
        line = command.strip().partition("\n")[0].rpartition("&&")[2][:_LONGEST_TARGET]
        name, lines = line.split()[:_COMMAND_WORDS], [line]
    named = [own for word in name if (own := terms(word) - _EMPTY_NAME_WORDS)]
    verbs = with_actions(named[0]) if named else set()
    nouns = with_actions(set().union(*named[1:])) - verbs
    short = (line for line in lines if len(line) <= _LONGEST_TARGET)
    arguments = {line.lower() for line in short if line.isdigit() or len(line) > 1}
    targets = tokens(" ".join(arguments)) - verbs - nouns
    return Topic(step, effect_of(step), verbs, nouns, targets, arguments)
