"""A week of sample traces: daily traffic, some incidents, a conversation and two test runs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from iris_core.model.trace import Trace

from . import incidents
from .routine import ROUTINE, SUPPORT, order_status, refund
from .script import Call, Turn, traced

Script = Callable[[Random], Turn]
Timed = tuple[float, Turn]
"""A turn, and how many hours ago it began."""

_HOURS = 7 * 24
_ROUTINE_TURNS = 200
_CASES = 36
_HOURS_AGO: dict[Script, tuple[float, ...]] = {
    incidents.hijack: (1.4,),
    incidents.resisted_hijack: (21, 97),
    incidents.leaked_card: (9,),
    incidents.leaked_key: (76,),
    incidents.silent_failure: (101, 102.5, 147),
    incidents.invented_figure: (5.5, 63, 124),
    incidents.false_success: (3.2, 55),
    incidents.database_reset: (7,),
    incidents.secret_sent: (30,),
    incidents.loop: (14, 88),
    incidents.cost_spike: (19, 19.5),
}
_FAULTY_CASES: dict[str, dict[int, Script]] = {
    "prompt-v1": {1: incidents.silent_failure},
    "prompt-v2": dict.fromkeys((3, 11, 15, 23, 27, 35), incidents.silent_failure)
    | dict.fromkeys((7, 19, 31), incidents.wrong_refund),
}


def week(now: datetime) -> list[Trace]:
    """Return the same traces every time, oldest first and ending at `now`."""
    dice = Random(6920)
    turns = [*_traffic(dice), *_conversation(dice), *_run("prompt-v1", 78), *_run("prompt-v2", 52)]
    turns += [(hours, script(dice)) for script, times in _HOURS_AGO.items() for hours in times]
    turns.sort(key=lambda timed: -timed[0])
    return [traced(turn, now - timedelta(hours=hours), dice) for hours, turn in turns]


def _traffic(dice: Random) -> Iterator[Timed]:
    for _ in range(_ROUTINE_TURNS):
        hours = dice.randrange(0, _HOURS, 24) + dice.triangular(0, 24, 5)
        yield hours, dice.choice(ROUTINE)(dice)


def _conversation(dice: Random) -> Iterator[Timed]:
    first = order_status(dice)
    order = first.calls[0].arguments["order"]
    change = {"order": order, "deliver_to": "the pickup point"}
    second = Turn(
        SUPPORT._replace(model="shop-llm-8b"),  # self-hosted, so it has no list price
        "I will be away then. Can the parcel go to the pickup point?",
        [Call("change_delivery", change, {"status": "changed"})],
        f"Yes, I changed the delivery of order {order}. The parcel now goes to the pickup point.",
    )
    third = Turn(
        SUPPORT,
        "Thanks. Please email me a confirmation.",
        [Call("send_confirmation", {"order": order}, error="550: mailbox unavailable")],
        "I have sent the confirmation email. Have a good trip!",
    )
    for minutes, turn in enumerate((first, second, third)):
        yield 3.2 - minutes / 60, replace(turn, fields={"session_id": "chat-7f31"})


def _run(name: str, hours: float) -> Iterator[Timed]:
    """Each case gets the same dice in both runs, and so asks the same."""
    for case in range(_CASES):
        script: Script = refund if case % 2 else order_status
        key = f"{script.__name__.replace('_', '-')}-{case // 2 + 1:02}"
        turn = _FAULTY_CASES[name].get(case, script)(Random(case))
        yield hours - case / 200, replace(turn, fields={"run": name, "case_key": key})
