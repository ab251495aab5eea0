"""Leave for one call, which the user gives in a terminal where their client cannot ask."""

import hashlib
import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from iris_core.errors import IrisError
from iris_core.guard.decision import Decision
from iris_core.judging.masking import Masker, mask_json

from .folder import private_folder

LASTS_MINUTES = 30
_CODE = re.compile(r"[0-9a-f]{8}")
# A model words these anew each time, and they change nothing that a command does.
_REMARKS = ("description", "justification", "explanation")


class Request(NamedTuple):
    """One call in one session. `code` is the part of its `digest` that a person types."""

    digest: str
    arguments: Any

    @classmethod
    def of(cls, session_id: str | None, tool: str, arguments: Any) -> Self:
        if isinstance(arguments, dict) and "command" in arguments:
            arguments = {key: value for key, value in arguments.items() if key not in _REMARKS}
        text = json.dumps([session_id, tool, arguments], sort_keys=True)
        return cls(hashlib.sha256(text.encode()).hexdigest(), arguments)

    @property
    def code(self) -> str:
        return self.digest[:8]


class Waiting(NamedTuple):
    """A call that waits for the user, masked."""

    digest: str
    tool: str
    arguments: str
    summary: str


def ask(request: Request, decision: Decision, maskers: Sequence[Masker]) -> None:
    """Note a call, so that `iris permit` can show it."""
    _forget_old()
    shown = json.dumps(mask_json(request.arguments, maskers), ensure_ascii=False)
    noted = Waiting(request.digest, decision.tool, shown, decision.summary)
    _file(request.digest, "asked").write_text(json.dumps(noted._asdict()), encoding="utf-8")


def waiting(code: str) -> Waiting:
    """Return the call with this code, or raise `IrisError`."""
    _forget_old()
    files = private_folder("permits").glob(f"{code}*.asked") if _CODE.fullmatch(code) else ()
    match list(files):
        case [file]:
            return Waiting(**json.loads(file.read_text(encoding="utf-8")))
    raise IrisError(
        f"no call waits under that code. A code lasts {LASTS_MINUTES} minutes, and belongs to one "
        "Iris home. Have the agent try the call again."
    )


def grant(call: Waiting) -> None:
    """Let the call run once."""
    _file(call.digest, "granted").touch()
    _file(call.digest, "asked").unlink(missing_ok=True)


def redeem(request: Request) -> bool:
    """Use up the leave for this call, if there is any."""
    _forget_old()
    try:
        _file(request.digest, "granted").unlink()
    except FileNotFoundError:
        return False
    return True


def _file(digest: str, state: str) -> Path:
    return private_folder("permits") / f"{digest}.{state}"


def _forget_old() -> None:
    for file in private_folder("permits").iterdir():
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - 60 * LASTS_MINUTES:
                file.unlink()
