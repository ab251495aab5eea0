"""What is left of a record once it is judged: little, since it may come from another process."""

from typing import NamedTuple

from ..model.evaluation import Layer, Verdict


class Checked(NamedTuple):
    """A judged trace. `entry` is its part of the report.

    `rules` gives each rule that spoke its column of the summary. `case_key` and the
    fingerprints in `accepted` are for a baseline.
    """

    verdict: Verdict
    rules: dict[str, str]
    entry: str
    case_key: str
    accepted: dict[str, set[str]]

    @property
    def objections(self) -> list[Layer]:
        """The layers of the verdict that did not pass."""
        return [] if self.verdict.passed else [self.verdict, *(self.verdict.also or ())]


class Rejected(NamedTuple):
    """A record that could not be judged."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.reason}"
