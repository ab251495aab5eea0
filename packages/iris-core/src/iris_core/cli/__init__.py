"""The `iris` command. Its subcommands come from the installed plugins."""

from .app import iris, run


def main() -> None:
    """Run `iris` as a program."""
    run(iris, "iris")
