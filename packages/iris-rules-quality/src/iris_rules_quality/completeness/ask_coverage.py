from iris_core import Rule, Skip, Subject


class AskCoverage(Rule, category="completeness"):
    """Not written yet."""

    def check(self, subject: Subject) -> list[Skip]:
        return [Skip("not written yet")]
