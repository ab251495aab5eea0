"""One run of `iris test`, from its options to its exit code."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, TextIO

from click import style

from ..errors import IrisError, nearest
from ..judging.masking import mask_text
from ..model.limits import Limits
from ..model.trace import Trace
from ..plugins.backend import StoredRuns
from ..readers.records import Record
from ..suites.agents import Agent, CommandAgent, FunctionAgent
from ..suites.cases import Script
from ..suites.files import read_suite
from ..suites.running import run_case
from .checked import Checked, Rejected
from .checker import check_record
from .gate import ExitCode
from .gating import GateRequest, Gating
from .interrupts import on_interrupt
from .progress import Progress
from .terminal import aligned, complain, printable, write

_WORST_FIRST = ("fail", "unknown", "pass")


@dataclass(frozen=True)
class Request(GateRequest):
    """The command line."""

    suite: Path
    agent: str | None
    command: str | None
    url: str | None
    headers: Sequence[str]
    otlp_port: int | None
    patterns: Sequence[str]
    jobs: int
    timeout: float
    repeat: int
    run: str | None
    replace: bool
    against: str | None


class _Attempt(NamedTuple):
    """One run of a case. `outcome` is there if it has been judged."""

    script: Script
    records: list[Record]
    outcome: Checked | Rejected | None


def run_test(request: Request, out: TextIO) -> ExitCode:
    """Run the suite and write the report to `out`."""
    gating = Gating(request, out, "case" if request.repeat == 1 else "attempt")
    limits = gating.evaluator.settings.limits
    scripts = _selected(read_suite(request.suite, limits, partial(complain, "warning")), request)
    planned = [script for script in scripts for _ in range(request.repeat)]
    with ExitStack() as stack:
        runs = _stored_runs(request, gating, stack)
        testing = _Testing(gating, planned, keeps_traces=runs is not None)
        was_interrupted = testing.run(_agent(request, limits, stack), request.jobs)
        people = out if request.report == "text" else sys.stderr
        if request.repeat > 1:
            write(testing.pass_rates(), people)
        exit_code = gating.finish()
        if runs and testing.traces:
            name = request.run or f"test-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
            if was_interrupted and request.replace:  # half a run must not take a whole one's place
                name += "-interrupted"
            runs.store(name, testing.traces, eval_type=request.eval_type)
            complain("note", f"Stored as the run {name}.")
            if request.against and not was_interrupted:
                lines, is_worse = runs.compare(request.against, name)
                write("\n".join(["", *map(printable, lines)]), people)
                exit_code = ExitCode.TRIPPED if is_worse else exit_code
    return ExitCode.INTERRUPTED if was_interrupted else exit_code


class _Testing:
    """Agents run on threads. Their cases are judged and reported in the suite's order."""

    def __init__(self, gating: Gating, planned: list[Script], *, keeps_traces: bool) -> None:
        self.traces: list[Trace] = []
        self._gating = gating
        self._planned = planned
        self._keeps_traces = keeps_traces
        self._tried: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()

    def run(self, agent: Agent, jobs: int) -> bool:
        """Return whether Ctrl-C ended the run. The cases that had finished are reported anyway."""
        done: SimpleQueue[tuple[int, _Attempt] | BaseException] = SimpleQueue()
        waiting = list(enumerate(self._planned))[::-1]
        finished: dict[int, _Attempt] = {}
        reported, is_whole = 0, False
        try:
            with on_interrupt(lambda: done.put(KeyboardInterrupt())), self._progress() as progress:
                for _ in range(min(jobs, len(waiting))):
                    work = partial(self._work, agent, waiting, done.put)
                    threading.Thread(target=work, daemon=True).start()
                while reported < len(self._planned):
                    if isinstance(result := done.get(), BaseException):
                        raise result
                    finished[result[0]] = result[1]
                    progress.advance()
                    while reported in finished:
                        self._report(finished.pop(reported), progress)
                        reported += 1
                is_whole = True
        except KeyboardInterrupt:
            self._gating.gate.unfinished = len(self._planned) - reported - len(finished)
        finally:
            waiting.clear()
            agent.close(at_once=not is_whole)
        for _, attempt in sorted(finished.items()):
            self._report(attempt, self._progress())
        return not is_whole

    def pass_rates(self) -> str:
        """Return each case's pass rate, and the names of those that both passed and failed."""
        maskers = self._gating.evaluator.maskers
        rows, flaky = [["case", "passed", "rate"]], []
        for key, tried in self._tried.items():
            name, passed = printable(mask_text(key, maskers)), self._passed[key]
            rows.append([name, f"{passed} of {tried}", f"{100 * passed // tried}%"])
            flaky += [name] if 0 < passed < tried else []
        heading, *lines = aligned(rows, figures=True)
        closing_line = f"Flaky: {', '.join(flaky)}." if flaky else "No case is flaky."
        return "\n".join([style(heading, bold=True), *lines, "", closing_line, ""])

    def _progress(self) -> Progress:
        return Progress("Ran", self._gating.summary.noun, total=len(self._planned))

    def _work(
        self,
        agent: Agent,
        waiting: list[tuple[int, Script]],
        deliver: Callable[[tuple[int, _Attempt] | BaseException], None],
    ) -> None:
        evaluator = self._gating.evaluator
        while True:
            try:
                position, script = waiting.pop()
            except IndexError:
                return
            try:
                records = run_case(script, agent.reply, evaluator)
                # Waits for the LLM judge overlap too. Other judging is fastest on one thread.
                waits = any(r.trace and evaluator.may_ask_judge(r.trace) for r in records)
                deliver(
                    (position, _Attempt(script, records, self._judged(records) if waits else None))
                )
            except BaseException as error:
                deliver(error)
                return

    def _judged(self, records: list[Record]) -> Checked | Rejected:
        """A case counts once, by its first turn of the worst verdict."""
        turns = []
        for record in records:
            outcome = check_record(record, self._gating.job, self._gating.evaluator)
            if isinstance(outcome, Rejected):
                return outcome
            self._gating.remember(outcome)
            turns.append(outcome)
        worst = min(turns, key=lambda turn: _WORST_FIRST.index(turn.verdict.state))
        worst = turns[-1] if worst.verdict.passed else worst
        layers = [layer for turn in turns if turn is not worst for layer in turn.objections]
        also = [*(worst.verdict.also or ()), *layers] or None
        rules = {rule: column for turn in (*turns, worst) for rule, column in turn.rules.items()}
        entry = self._gating.job.report.joined([turn.entry for turn in turns], worst.entry)
        verdict = worst.verdict.model_copy(update={"also": also})
        return worst._replace(verdict=verdict, rules=rules, entry=entry)

    def _report(self, attempt: _Attempt, progress: Progress) -> None:
        outcome = attempt.outcome or self._judged(attempt.records)
        self._gating.add(outcome, progress)
        self._tried[attempt.script.key] += 1
        self._passed[attempt.script.key] += isinstance(outcome, Checked) and outcome.verdict.passed
        if self._keeps_traces:
            self.traces += [record.trace for record in attempt.records if record.trace]


def _selected(scripts: list[Script], request: Request) -> list[Script]:
    for pattern in request.patterns:
        if not any(script.is_selected(pattern) for script in scripts):
            guess = nearest(pattern, [script.key for script in scripts])
            raise IrisError(
                f"-k {pattern}: no case has it in its key."
                + f" Did you mean '{guess}'?" * bool(guess)
            )
    patterns = request.patterns or [""]
    return [script for script in scripts if any(map(script.is_selected, patterns))]


def _agent(request: Request, limits: Limits, stack: ExitStack) -> Agent:
    if request.agent is not None:
        return FunctionAgent(request.agent, request.timeout, limits)
    from ..suites.collector import Collector
    from ..suites.web_agent import WebAgent

    def collector() -> Collector:
        return stack.enter_context(closing(Collector(request.otlp_port or 0, limits)))

    if request.command is not None:
        return CommandAgent(request.command, collector(), request.timeout, limits)
    listening = collector() if request.otlp_port else None
    return WebAgent(request.url or "", request.headers, listening, request.timeout, limits)


def _stored_runs(request: Request, gating: Gating, stack: ExitStack) -> StoredRuns | None:
    """Open the database and check the names now, so that no run is paid for and then lost."""
    if request.run is None and request.against is None:
        return None
    if (backend := gating.evaluator.plugins.backend) is None:
        raise IrisError("--run and --against store traces, which needs iris-server. Install it.")
    runs = stack.enter_context(closing(backend.runs(request.config)))
    if request.run is not None:
        runs.check_new(request.run, replace=request.replace)
    if request.against is not None:
        if request.against == request.run:
            raise IrisError("--against: a run cannot be compared with itself. Name another --run.")
        runs.check_stored(request.against)
    return runs
