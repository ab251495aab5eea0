from iris_core import Rule, Skip, Subject


class ValidToolArguments(Rule, category="completeness"):
    """Not written yet."""

    def check(self, subject: Subject) -> list[Skip]:
        return [Skip("not written yet")]
