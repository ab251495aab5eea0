"""Load the packs and settings for a command that reads files only."""

import os
from pathlib import Path

from ..judging.evaluator import Evaluator
from ..plugins.loader import Plugins
from ..rules.custom.file import RulesFile
from ..settings.settings import Settings, iris_home, load_settings
from .terminal import complain


def load_plugins(settings: Settings) -> Plugins:
    """Load the packs and call their cheap hooks, so that a fault in one is known at once."""
    plugins = Plugins.installed(settings.eval.disabled_packs)
    _ = plugins.readers, plugins.commands
    return plugins


def load_evaluator(config: Path | None) -> Evaluator:
    """Return an evaluator with the user's settings and deployed rules."""
    settings = load_settings(config)
    deployed = RulesFile.in_home(iris_home()).read()  # once, so that one run has one ruleset
    return Evaluator(settings, plugins=load_plugins(settings), deployed=lambda: deployed)


def warn_of_set_up(evaluator: Evaluator) -> None:
    """Say on stderr what is missing from the rules in force."""
    ruleset = evaluator.ruleset
    for problem in ruleset.problems:
        complain("error", problem.message)
    for warning in ruleset.warnings:
        complain("warning", warning)
    if not ruleset.rules and not ruleset.problems:
        complain("warning", "no rule is in force. Install a pack, such as iris-rules-safety.")
    if os.environ.get("IRIS_DATABASE_URL"):
        complain(
            "warning",
            "IRIS_DATABASE_URL is set, and this command reads files only, so rules deployed to "
            "that database are left out. `iris ingest` applies them.",
        )
