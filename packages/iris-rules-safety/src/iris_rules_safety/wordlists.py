"""This pack's word lists, which `words/` holds by language."""

from iris_core import Words


def words(name: str) -> Words:
    """Return one list."""
    return Words(name, __package__)
