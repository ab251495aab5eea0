"""What the services' results have in common."""

from typing import Any

from iris_core.model.base import Wire


class Result(Wire):
    """A result in which whatever does not apply is null, and not left out."""

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form."""
        return self.model_dump(mode="json")


class Interval(Result):
    """A 95% interval."""

    lo: float
    hi: float
