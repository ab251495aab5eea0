"""`iris rules`: list the rules in force, or explain one."""

from pathlib import Path

import click

from ..errors import IrisError, suggestion
from .options import config_option
from .terminal import reserved_stdout, write


@click.command()
@click.argument("name", required=False)
@config_option
def rules(name: str | None, config: Path | None) -> None:
    """List the rules in force, or explain one: its settings, role and measured accuracy."""
    from ..rules.expectations import EXPECTATION_RULES
    from .loading import load_evaluator, warn_of_set_up
    from .rule_pages import listing, page

    with reserved_stdout() as out:
        evaluator = load_evaluator(config)
        warn_of_set_up(evaluator)
        active = evaluator.ruleset.by_name
        disabled = [rule for rule in evaluator.settings.eval.disabled_rules if rule not in active]
        if name is None:
            write(listing(evaluator.ruleset.rules, disabled), out)
        elif name in active:
            write(page(active[name]), out)
        elif name in EXPECTATION_RULES:
            write(page(EXPECTATION_RULES[name]), out)
        elif name in disabled:
            raise IrisError(f"{name} is turned off. Take it out of eval.disabled_rules.")
        else:
            raise IrisError(f"there is no rule {name}. {suggestion(name, active)}")
