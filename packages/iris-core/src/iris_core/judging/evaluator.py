"""The installed rules and the user's settings, ready to judge traces."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Self

from ..errors import SettingsError
from ..model.evaluation import Evaluation
from ..model.parse import parse_trace
from ..model.trace import Trace
from ..model.vocabulary import ALL_CATEGORIES
from ..plugins.loader import Plugins
from ..rules.custom.definition import RuleDefinition, parse_inline
from ..rules.custom.deployed import NOTHING_DEPLOYED, Deployed
from ..rules.custom.file import RulesFile
from ..rules.custom.llm_judge import Grader
from ..rules.rule import Skip
from ..rules.ruleset import Ruleset, build_ruleset
from ..settings.settings import Settings, has_shared_database, iris_home, load_settings
from ..subject.recall import Recall
from ..subject.subject import Subject
from .engine import RunAll, judge
from .pricing import priced

InlineRules = Sequence[RuleDefinition | Mapping[str, Any]]


class Evaluator:
    """Judges traces. One can be shared between threads.

    `deployed` is asked before each evaluation, and returns the same object until a rule changes.
    With `isolate`, outside packs' rules run in other processes, under `limits.ruleSeconds`.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        plugins: Plugins | None = None,
        deployed: Callable[[], Deployed] = lambda: NOTHING_DEPLOYED,
        grader: Grader | None = None,
        isolate: bool = False,
    ) -> None:
        self.settings = settings or Settings()
        self.plugins = plugins or Plugins.installed(self.settings.eval.disabled_packs)
        self.maskers = self.plugins.maskers
        self._deployed = deployed
        self._grader = grader
        self._recall = Recall()
        self._configured = build_ruleset(self.settings, self.plugins)
        self._current = (NOTHING_DEPLOYED, self._configured)
        self._run_all: RunAll | None = None
        if isolate and any(active.origin == "plugin" for active in self._configured.rules):
            from .isolation import Isolation

            self._run_all = Isolation(self.settings.limits.rule_seconds).run

    @classmethod
    def load(cls, config: Path | None = None) -> Self:
        """Use what `iris check` uses: the home settings, the project file and deployed rules."""
        settings = load_settings(config)
        plugins = Plugins.installed(settings.eval.disabled_packs)
        deployed, grader = deployed_source(config, plugins), grader_of(config, plugins)
        return cls(settings, plugins=plugins, deployed=deployed, grader=grader)

    @property
    def ruleset(self) -> Ruleset:
        """The rules in force now."""
        deployed, (known, ruleset) = self._deployed(), self._current
        if deployed is not known:
            ruleset = self._configured.with_deployed(deployed)
            self._current = (deployed, ruleset)
        return ruleset

    def evaluate(
        self,
        trace: Trace | Mapping[str, Any],
        *,
        history: Sequence[Trace] = (),
        eval_type: str | None = None,
        custom_rules: InlineRules = (),
        ask_judge: bool = True,
    ) -> Evaluation:
        """Judge one trace. `history` is its session's earlier turns, oldest first."""
        if not isinstance(trace, Trace):
            trace = parse_trace(dict(trace), self.settings.limits)
        ruleset = self.ruleset
        if custom_rules:
            ruleset = ruleset.with_inline(parse_inline(custom_rules))
        subject = Subject(priced(trace, self.settings.pricing), history, tools=self.settings.tools)
        with self._recall.lent_to(subject):
            return judge(
                subject,
                ruleset,
                evaluation_id=str(uuid.uuid4()),
                now=datetime.now(UTC),
                eval_type=eval_type or trace.eval_type or ALL_CATEGORIES,
                maskers=self.maskers,
                grader=self._grader if ask_judge else None,
                run_all=self._run_all,
            )

    def may_ask_judge(self, trace: Trace) -> bool:
        """Whether judging this trace may wait for a language model."""
        has_rubric = trace.expect is not None and trace.expect.rubric is not None
        return has_rubric or any(active.asks_judge for active in self.ruleset.rules)


def grader_of(config: Path | None, plugins: Plugins) -> Grader:
    """Return what asks the operator's judge. It loads nothing until a rule has a question."""
    if plugins.backend:
        return plugins.backend.grader(config)
    absent = Skip("the LLM judge needs iris-server, which is not installed", defeated=True)
    return lambda criteria, _subject, _results: [absent] * len(criteria)


def deployed_source(config: Path | None, plugins: Plugins) -> Callable[[], Deployed]:
    """Return what reads the deployed rules. Those of a shared database are read once, now."""
    if not has_shared_database(config):
        return RulesFile.in_home(iris_home()).read
    if plugins.backend is None:
        raise SettingsError(
            "IRIS_DATABASE_URL or storage.url is set, and the rules that are deployed to that "
            "database cannot be read without iris-server. Install it, or unset the URL."
        )
    deployed = plugins.backend.deployed_rules(config)
    return lambda: deployed


def evaluate(
    *, eval_type: str | None = None, custom_rules: InlineRules = (), **fields: Any
) -> Evaluation:
    """Judge one run, given as trace fields such as `output`, `input` and `tool_calls`.

    It uses the installed packs at their default settings, and reads no file. `Evaluator.load()`
    applies the user's settings and deployed rules.
    """
    trace = {"agent_name": "agent", **fields}
    return _default().evaluate(trace, eval_type=eval_type, custom_rules=custom_rules)


@cache
def _default() -> Evaluator:
    return Evaluator()
