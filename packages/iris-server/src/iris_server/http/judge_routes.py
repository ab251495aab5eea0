"""The routes that ask a language model. They wait for it without holding a worker."""

from collections.abc import Awaitable

from ..judge.shapes import CITATION_REPORT, JUDGMENT
from ..services import citing, judging
from .endpoint import Answer, Call, Endpoint

_REFUSALS = {
    402: "The call could cost more than the cap, or than is left of the day's budget.",
    404: "The trace_id is unknown.",
    409: "The judge is off. The message says how to turn it on.",
    502: "The model gave no verdict. `kind` says why.",
}


def judge_output(call: Call) -> Awaitable[Answer]:
    """Have a language model grade an answer."""
    return judging.judge_output(call.iris, call.body(judging.JudgeRequest))


def verify_citations(call: Call) -> Awaitable[Answer]:
    """Check an answer's citations against their sources."""
    return citing.verify_citations(call.iris, call.body(citing.CitationRequest))


JUDGE_ENDPOINTS = (
    Endpoint(
        "POST",
        "/api/v1/judge",
        judge_output,
        JUDGMENT,
        body=judging.JudgeRequest,
        refusals=_REFUSALS,
    ),
    Endpoint(
        "POST",
        "/api/v1/citations/verify",
        verify_citations,
        CITATION_REPORT,
        body=citing.CitationRequest,
        refusals=_REFUSALS,
    ),
)
