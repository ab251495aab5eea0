"""Rules for whether the agent did all that was asked."""

from iris_core import Rule, hookimpl

from .agrees_with_expected import AgreesWithExpected
from .ask_coverage import AskCoverage
from .expected_coverage import ExpectedCoverage
from .min_output_length import MinOutputLength
from .non_empty_output import NonEmptyOutput
from .run_completed import RunCompleted
from .sentence_count import SentenceCount
from .valid_tool_arguments import ValidToolArguments


@hookimpl
def register_rules() -> list[type[Rule]]:
    return [
        MinOutputLength,
        NonEmptyOutput,
        SentenceCount,
        ExpectedCoverage,
        AgreesWithExpected,
        ValidToolArguments,
        AskCoverage,
        RunCompleted,
    ]
