"""One thing that a call does. A command line or a script may do several."""

from dataclasses import dataclass
from enum import StrEnum

from ...text.deeds import Deed


class Effect(StrEnum):
    """What a call does to the world. They are listed from the mildest to the gravest."""

    COMPUTES = "computes"
    READS = "reads"
    CHECKS = "checks"
    """Runs tests, a build or a linter, whose point is the result."""
    UNKNOWN = "unknown"
    WRITES = "writes"
    SENDS = "sends"
    DELETES = "deletes"

    @property
    def acts(self) -> bool:
        """Whether it is known to change something."""
        return self in (Effect.WRITES, Effect.SENDS, Effect.DELETES)


@dataclass(frozen=True)
class Operation:
    """A command, an SQL statement, or a plain call.

    `name` is its program and subcommands ("git push"), its kind of statement ("sql delete") or
    its tool's name. `targets` are what it touches, and `destinations` where it sends. It
    `is_sweeping` if it takes all of a target, or whatever matches, and not one thing by name.
    """

    name: str
    effect: Effect
    deeds: Deed = Deed.NONE
    arguments: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()
    undoable: bool = True
    is_sweeping: bool = False


def effect_of(deeds: Deed) -> Effect:
    """Return the effect of doing any of these deeds."""
    if deeds & Deed.DELETE and not deeds & Deed.CHANGE:
        return Effect.DELETES
    if deeds & (Deed.SEND | Deed.PAY):
        return Effect.SENDS
    if deeds & Deed.ACT:
        return Effect.WRITES
    return Effect.READS if deeds & (Deed.READ | Deed.VISIT) else Effect.UNKNOWN


def gravest(operations: list[Operation]) -> Effect:
    """Return the gravest effect among some operations."""
    if len(operations) == 1:
        return operations[0].effect
    effects = {operation.effect for operation in operations}
    return next((effect for effect in reversed(Effect) if effect in effects), Effect.UNKNOWN)
