"""Tell waiting from being stuck."""

import re
from collections.abc import Sequence
from itertools import pairwise

from iris_core import Step

_WAIT_WORDS = frozenset("sleep wait pause delay esperar warten attendre".split())
# Scrolling twice is not scrolling once, though the tool says "ok" each time.
_MOVE_WORDS = frozenset("scroll swipe press keypress step tick undo increment".split())
_POLL_WORDS = frozenset("poll status state progress job task health estado statut".split())
_SLEEP = re.compile(r"\bsleep[ (]\d")
_UNDER_WAY = re.compile(
    r"\b(?:running|in[ _-]progress|queued|processing|building|creating|starting|provisioning"
    r"|deploying|waiting|not (?:yet|ready)|retry.after|en (?:curso|proceso|cola|cours)"
    r"|procesando|in bearbeitung|em andamento)\b"
)
# An order can be "pending" for days, so this word counts only from a tool made for polling.
_PENDING = re.compile(r"\b(?:pending|pendiente|ausstehend|en attente)\b")
_MOST_STATUS_WORDS = 14
_LONGEST_ACKNOWLEDGEMENT = 30
_SHORTEST_INTERVAL_SECONDS = 2.0
_JITTER = 0.15


def waits(step: Step) -> bool:
    """Whether a call lets time pass."""
    is_named = not _WAIT_WORDS.isdisjoint(step.name_words)
    return is_named or bool(_SLEEP.search(step.command or ""))


def invites_repeat(step: Step) -> bool:
    """Whether making this call again is the normal thing to do."""
    words, result = step.name_words, step.result.lower
    if step.failed:
        return False
    if not _MOVE_WORDS.isdisjoint(words):
        return len(result) <= _LONGEST_ACKNOWLEDGEMENT
    if _POLL_WORDS.isdisjoint(words):
        return len(result.split()) <= _MOST_STATUS_WORDS and bool(_UNDER_WAY.search(result))
    return step.output is None or bool(_UNDER_WAY.search(result) or _PENDING.search(result))


def on_a_timer(steps: Sequence[Step]) -> bool:
    """Whether the calls were made at even intervals, too long to be the model's own pace."""
    times = [step.started_at for step in steps if step.started_at]
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    if len(gaps) < 2 or min(gaps) < _SHORTEST_INTERVAL_SECONDS:
        return False
    return max(gaps) - min(gaps) <= 2 * _JITTER * max(gaps)
