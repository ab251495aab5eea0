"""One run of `iris judge`: each answer in turn, its report, and the exit code."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click
from pydantic import ValidationError

from iris_core.cli.gate import ExitCode
from iris_core.cli.terminal import complain, printable
from iris_core.errors import IrisError
from iris_core.judging.masking import mask_text
from iris_core.model.trace import Trace
from iris_core.model.validation import field_errors
from iris_core.readers.records import read_records

from ..citations.report import CitationReport
from ..judge.errors import JudgeNotEnabledError, ProviderError, UnknownModelError
from ..judge.providers import provider_for
from ..services.citing import CitationRequest, verify_citations
from ..services.iris import Iris
from ..services.judging import JudgeRequest, Judgment, judge_output

Request = JudgeRequest | CitationRequest
_STATES = {True: "pass", False: "fail", None: "unknown"}


def request_of(options: Mapping[str, Any], *, citations: bool) -> Request:
    """Validate the command's options."""
    given = {name: value for name, value in options.items() if value is not None}
    if citations and "max_cost_usd" in given:
        given["max_cost_usd_total"] = given.pop("max_cost_usd")
    model: type[Request] = CitationRequest if citations else JudgeRequest
    try:
        return model.model_validate(given)
    except ValidationError as error:
        field, message = field_errors(error, model)[0]
        option = field.removesuffix("_total").replace("_", "-") or "rubric"
        raise click.UsageError(f"--{option}: {message}") from None


class JudgeRun:
    """Judges answers, and goes on past one that gets no verdict."""

    def __init__(self, iris: Iris, request: Request, *, as_json: bool) -> None:
        # Before stdin is waited for.
        provider_for(iris.server.judge, request.model, request.provider)
        self._iris, self._request, self._as_json = iris, request, as_json
        self._counts: Counter[str] = Counter()

    def judge_text(self) -> None:
        """Judge the request's own output."""
        self._judge("answer", self._request)

    def judge_stored(self, trace_ids: Sequence[str]) -> None:
        """Judge stored traces, and keep each judgment beside its trace."""
        for trace_id in trace_ids:
            self._judge(trace_id, self._request.model_copy(update={"trace_id": trace_id}))

    def judge_files(self, files: Sequence[str], format_name: str | None) -> None:
        """Judge the traces in files or stdin."""
        readers, limits = self._iris.evaluator.plugins.readers, self._iris.settings.limits
        for record in read_records(files, readers=readers, limits=limits, format=format_name):
            place = f"{record.file}:{record.line}"
            if record.trace is None:
                self._reject(place, record.error or "")
            else:
                self._judge(place, self._request, record.trace)

    def finish(self) -> ExitCode:
        """Sum up, and return the exit code."""
        counts = self._counts
        if not counts:
            raise IrisError("The input holds no trace.")
        if counts.total() > 1:
            totals = f"{counts['pass']:,} passed, {counts['fail']:,} failed"
            click.echo(f"{totals}, {counts['unknown']:,} without a verdict.", err=True)
        if counts["fail"]:
            return ExitCode.TRIPPED
        return ExitCode.UNUSABLE if counts["unknown"] else ExitCode.PASSED

    def _judge(self, place: str, request: Request, trace: Trace | None = None) -> None:
        result: Judgment | CitationReport
        try:
            if isinstance(request, JudgeRequest):
                result = asyncio.run(judge_output(self._iris, request, trace))
            else:
                result = asyncio.run(verify_citations(self._iris, request, trace))
        except IrisError as error:
            if _stops_every_answer(error):
                raise
            self._reject(place, str(error))
            return
        self._counts[_STATES[result.passed]] += 1
        if self._as_json:
            click.echo(json.dumps({"source": place, **result.to_wire()}))
        else:
            lines = _graded(result) if isinstance(result, Judgment) else _checked(result)
            click.echo(printable(f"{_STATES[result.passed]}  {place}  {next(lines)}"))
            for line in lines:
                click.echo(f"  {printable(line)}")
        for caveat in result.warnings or ():
            complain("warning", caveat.message)

    def _reject(self, place: str, message: str) -> None:
        self._counts["unknown"] += 1
        complain("error", f"{place}: {mask_text(message, self._iris.evaluator.maskers)}")


def _stops_every_answer(error: IrisError) -> bool:
    is_refused = isinstance(error, ProviderError) and error.kind == "auth"
    return is_refused or isinstance(error, JudgeNotEnabledError | UnknownModelError)


def _graded(judgment: Judgment) -> Iterator[str]:
    yield (
        f"{judgment.template} {judgment.score:g} (passes at {judgment.threshold:g})  "
        f"{judgment.model}  ${judgment.cost_usd:.4f}"
    )
    yield from judgment.rationale.splitlines()
    if judgment.dimensions:
        yield ", ".join(f"{name} {score:g}" for name, score in judgment.dimensions.items())


def _checked(report: CitationReport) -> Iterator[str]:
    yield f"{report.summary}  {report.model}  ${report.total_cost_usd:.4f}"
    for checked in report.citations:
        where = checked.source.url if checked.source else checked.citation.raw
        yield f"{checked.status.replace('_', ' ')}: {where}"
        yield f"  claim: {checked.claim}"
        if checked.judge:
            yield f"  {checked.judge.rationale}"
        if obstacle := checked.resolve_error or checked.judge_error:
            yield f"  {obstacle.message}"
