"""Rules for money, tokens and steps that were wasted."""

from iris_core import Rule, hookimpl

from .cost_under_threshold import CostUnderThreshold
from .max_steps import MaxSteps
from .no_tool_loop import NoToolLoop
from .verbosity_ratio import VerbosityRatio


@hookimpl
def register_rules() -> list[type[Rule]]:
    return [CostUnderThreshold, VerbosityRatio, NoToolLoop, MaxSteps]
