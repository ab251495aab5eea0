"""Run outside packs' rules in other processes, which a time limit can always stop.

A thread cannot be stopped, and one that backtracks in `re` lets no other thread run.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, cast

from ..model.evaluation import RuleResult
from ..rules.ruleset import ActiveRule
from ..subject.subject import Subject
from .results import broken, run_rule

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()"
_LOADING_SECONDS = 120


class Isolation:
    """Keeps one worker for each thread that is judging. They start when first needed."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._idle: list[subprocess.Popen[bytes]] = []
        weakref.finalize(self, _stop, self._idle)

    def run(self, rules: Sequence[ActiveRule], subject: Subject) -> list[RuleResult]:
        """Return each rule's result. One that runs out of time has crashed, and the rest go on."""
        apart = [active for active in rules if _is_outside(active, subject)]
        results: dict[int, RuleResult] = {}
        while waiting := apart[len(results) :]:
            results.update(zip(map(id, waiting), self._ask(waiting, subject), strict=False))
        return [results.get(id(a)) or run_rule(a, subject, self._seconds) for a in rules]

    def _ask(self, rules: Sequence[ActiveRule], subject: Subject) -> list[RuleResult]:
        """Return the results up to the first rule that the worker did not survive."""
        try:
            job = pickle.dumps((rules, subject._sources, self._seconds))
        except Exception:  # A class made inside a function exists only in this process.
            return [run_rule(active, subject) for active in rules]
        worker, results = self._worker(), list[RuleResult]()
        to_it, from_it = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
        began = time.monotonic()
        try:
            pickle.dump(job, to_it)
            to_it.flush()
            if not pickle.load(from_it):  # Nor can it load a module that was made in this one.
                results = [run_rule(active, subject) for active in rules]
            while len(results) < len(rules):
                began = time.monotonic()
                results.append(pickle.load(from_it))
        except BaseException as error:
            _stop([worker])
            if not isinstance(error, Exception):
                raise
            why = "ended its process"
            if time.monotonic() - began >= self._seconds * 0.9:
                why = f"was stopped after {self._seconds:g} seconds (setting limits.ruleSeconds)"
            return [*results, broken(rules[len(results)], why)]
        self._idle.append(worker)
        return results

    def _worker(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _stop([worker])
            return worker
        command = [sys.executable, "-c", _START, *sys.path]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def work() -> None:
    """Be a worker: judge until the input ends. What rules print goes to stderr."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def answer(value: object) -> None:
        answers.write(pickle.dumps(value))
        answers.flush()

    def end_after(seconds: float) -> None:
        # This watchdog is C and needs no interpreter lock. It also outlives a killed parent.
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)

    with suppress(EOFError, BrokenPipeError):
        while job := pickle.load(jobs):
            end_after(_LOADING_SECONDS)
            try:
                rules, (trace, history, tools), seconds = pickle.loads(job)
            except Exception:
                rules = []
            answer(bool(rules))
            subject = Subject(trace, history, tools=tools) if rules else None
            for active in rules:
                end_after(seconds)
                answer(run_rule(active, cast(Subject, subject), seconds))
            faulthandler.cancel_dump_traceback_later()


def _is_outside(active: ActiveRule, subject: Subject) -> bool:
    return active.origin == "plugin" and active.rule.meta.needs <= subject.available


def _stop(workers: list[subprocess.Popen[bytes]]) -> None:
    for worker in workers:
        worker.kill()
        with suppress(OSError), worker:  # which closes its pipes, and waits
            pass
