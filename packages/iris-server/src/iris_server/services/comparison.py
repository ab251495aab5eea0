"""What comparing two runs yields. Intervals are 95%, and tests are two-sided at 5%."""

from typing import Literal

from pydantic import Field

from .results import Interval, Result


class Side(Result):
    """One of the two runs. An unknown verdict is not a pass."""

    run_id: str
    n: int
    passed: int
    rate: float | None
    interval: Interval | None
    superseded: int = 0
    agent_names: list[str] = Field(default_factory=list)
    engine_versions: list[str] = Field(default_factory=list)
    ruleset_hashes: list[str] = Field(default_factory=list)
    config_hashes: list[str] = Field(default_factory=list)


class Difference(Interval):
    """The pass rate after, less that before. If cases are paired, it is over those alone."""

    delta: float
    significant: bool


class Paired(Result):
    """Of the cases in both runs, `b` did worse and `c` did better."""

    method: Literal["mcnemar-exact"] = "mcnemar-exact"
    b: int
    c: int
    concordant: int
    pairs: int
    p_value: float
    significant: bool


class RuleChange(Result):
    """How often a rule fired. `q` is `p` corrected for the number of rules tested."""

    rule: str
    failed_before: int
    failed_after: int
    delta: int
    p: float
    q: float
    worse: bool
    better: bool


class Flip(Result):
    """A case that changed, with a trace from each run that shows it."""

    case_key: str
    direction: Literal["regressed", "recovered"]
    before_trace_id: str
    after_trace_id: str
    rules: list[str]


class Failure(Result):
    """A trace of the run after that did not pass."""

    case_key: str | None
    trace_id: str
    rules: list[str]


class Unshared(Result):
    """The traces that pairing leaves out, and the change in the whole runs' pass rate."""

    only_before: int
    passed_before: int
    only_after: int
    passed_after: int
    whole_run: Difference


class Critical(Result):
    """How many cases have a critical failure, and how many of the shared ones gained or lost it."""

    before: int
    after: int
    gained: int
    lost: int
    rose: bool


class Comparison(Result):
    """Whether `after` is worse or better than `before`, or the sample cannot tell.

    `new_failures` are the cases that only `after` has, and that did not pass.
    """

    summary: str = ""
    call: Literal["worse", "better", "undetermined"] = "undetermined"
    worse: bool = False
    better: bool = False
    comparable: bool
    incomparable_because: list[str]
    forced: bool
    method: Literal["paired-mcnemar", "unpaired-newcombe", "none"] = "none"
    before: Side
    after: Side
    difference: Difference | None = None
    paired: Paired | None = None
    unshared: Unshared | None = None
    critical: Critical | None = None
    smallest_detectable: float | None = None
    regressions: list[RuleChange] = Field(default_factory=list)
    improvements: list[RuleChange] = Field(default_factory=list)
    discordant: list[Flip] = Field(default_factory=list)
    new_failures: list[Failure] = Field(default_factory=list)
    flaky_cases: list[str] = Field(default_factory=list)
