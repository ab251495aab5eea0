"""The formats that Iris reads by itself."""

from .reader import Reader


def built_in_readers() -> list[Reader]:
    """Return Iris's own readers, in the order in which they are asked about a file."""
    from .native import IrisReader

    return [IrisReader()]
