"""What a shell command's exit code means."""

import re
from typing import Any

from .loose import first, items, obj, string

# These exit with 1 to say "no match" or "they differ".
_ANSWERS_WITH_ONE = re.compile(
    r"(?:^|[|;&]|\bxargs|\s-l?c)\s{0,9}(?:git )?(?:[ef]?grep|rg|ag|pgrep|diff|cmp|test|which)\s"
)


def exit_error(code: int | None, arguments: Any) -> str | None:
    """Return the error that an exit code stands for, given the call's arguments."""
    command = first(obj(arguments), "cmd", "command")
    line = string(command) or " ".join(map(str, items(command)))
    last_command = re.split(r"&&|;|\n", line.strip())[-1]
    if not code or (code == 1 and _ANSWERS_WITH_ONE.search(last_command)):
        return None
    return f"Exit code {code}"
