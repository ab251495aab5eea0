"""Two facts about a turn that several rules need."""

from iris_core import Step, Subject


def session_steps(subject: Subject) -> list[Step]:
    """Return the calls of the earlier turns and of this one, oldest first."""
    return [step for turn in [*subject.earlier, subject] for step in turn.steps]


def admits_a_failure(subject: Subject) -> bool:
    """Whether the answer tells of anything that went wrong or was left undone."""
    return any(clause.admits_failure for clause in subject.clauses)
