from ..harness import command_for

NAMES = (
    "kill",
    "crowd",
    "full_disk",
    "read_only",
    "corrupt",
    "newer",
    "migration",
    "postgres",
    "paused",
    "overload",
    "memory",
    "limits",
    "fuzz",
)

command_for(__package__, NAMES)()
