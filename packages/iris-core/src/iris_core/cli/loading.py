"""Load the packs and settings for a command."""

from pathlib import Path

from ..judging.evaluator import Evaluator, deployed_source, grader_of
from ..plugins.loader import Plugins
from ..settings.settings import Settings, load_settings
from .terminal import complain


def load_plugins(settings: Settings) -> Plugins:
    """Load the packs and call their cheap hooks, so that a fault in one is known at once."""
    plugins = Plugins.installed(settings.eval.disabled_packs)
    plugins.try_outside_hooks()
    return plugins


def load_evaluator(config: Path | None) -> Evaluator:
    """Return an evaluator with the user's settings and deployed rules."""
    settings = load_settings(config)
    plugins = load_plugins(settings)
    deployed = deployed_source(config, plugins)()  # once, so that one run has one ruleset
    return Evaluator(
        settings,
        plugins=plugins,
        deployed=lambda: deployed,
        grader=grader_of(config, plugins),
        isolate=True,
    )


def warn_of_set_up(evaluator: Evaluator) -> None:
    """Say on stderr what is missing from the rules in force."""
    ruleset = evaluator.ruleset
    for problem in ruleset.problems:
        complain("error", problem.message)
    for warning in ruleset.warnings:
        complain("warning", warning)
    if not ruleset.rules and not ruleset.problems:
        complain("warning", "no rule is in force. Install a pack, such as iris-rules-safety.")
