"""A turn of a message log, which has no id but its content."""

from pydantic import Field

from ..model.trace import Trace


class LoggedTurn(Trace):
    """`earlier_ids` are the external ids that it had while it was unfinished, oldest first."""

    earlier_ids: list[str] = Field(default=[], exclude=True)
