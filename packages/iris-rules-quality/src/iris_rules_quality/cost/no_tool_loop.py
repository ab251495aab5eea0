from iris_core import Rule, Skip, Subject


class NoToolLoop(Rule, category="cost"):
    """Not written yet."""

    def check(self, subject: Subject) -> list[Skip]:
        return [Skip("not written yet")]
