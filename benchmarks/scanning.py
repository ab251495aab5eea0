"""The packs' scanners against a plain `re` loop over the same patterns."""

import gc
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from iris_core import Evaluator, Scanner, Text

from .comparing import cpu_seconds, in_turns, ms
from .harness import Row
from .traffic import runs, text_of

_LENGTH = 10_000
_LEAST_RATIO = 30


def measure() -> Iterator[Row]:
    scanners = _built_in_scanners()
    patterns = [pattern for scanner in scanners for pattern in scanner.patterns.values()]
    plain = list(_compiled_by_re(patterns))
    content = "\n\n".join(map(text_of, runs(20)))[:_LENGTH]

    def scan() -> object:
        text = Text.of(content)
        return [list(scanner.scan(text)) for scanner in scanners]

    def loop() -> object:
        return [list(pattern.finditer(content)) for pattern in plain]

    ours, theirs = in_turns(15, lambda: cpu_seconds(scan), lambda: cpu_seconds(loop))
    yield Row(
        f"Scan 10 KB for {len(patterns)} patterns, at least {_LEAST_RATIO}× as fast as `re`",
        f"{theirs / ours:.0f}×: {ms(ours)} against {ms(theirs)} for the {len(plain)} valid in `re`",
        theirs / ours >= _LEAST_RATIO,
    )


def _built_in_scanners() -> list[Scanner]:
    evaluator = Evaluator()
    for run in runs(100):  # rules load their patterns on first use
        evaluator.evaluate(run)
    return [found for found in gc.get_objects() if type(found) is Scanner]


def _compiled_by_re(patterns: list[str]) -> Iterator[re.Pattern[str]]:
    for pattern in patterns:
        with suppress(re.error, FutureWarning), warnings.catch_warnings(action="error"):
            yield re.compile(pattern)
