"""What the command palette offers for some typed words."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from litestar import Response

from iris_server.services import browsing
from iris_server.services.findings import find_findings
from iris_server.services.rules import deployed_rules
from iris_server.services.traces import get_traces
from iris_server.store.queries import FindingQuery, TraceQuery
from iris_server.store.records import StoredEvaluation, TraceHit
from iris_server.store.words import terms_of

from ..formats import link
from ..visit import TheVisit, Visit
from .evaluations import masking_of
from .rules import summary
from .traces import with_masking

_MOST = 5
_LONGEST = 200
_SURELY_AN_ID = 8
_ID_PREFIX = re.compile(r"[0-9a-f-]{4,36}")
_PAGES = {
    "Failures": "/",
    "Traces": "/traces",
    "Evaluations": "/evaluations",
    "Stopped": "/stopped",
    "Costs": "/costs",
    "Runs": "/runs",
    "Rules": "/rules",
    "New rule": "/rules/new",
    "Audit log": "/rules/audit",
    "Accepted findings": "/rules/accepted",
    "False alarms": "/?status=false_alarm",
    "API reference": "/api/v1/docs",
}


class _Rule(NamedTuple):
    name: str
    about: str
    address: str


def results(visit: TheVisit) -> Response[bytes]:
    """Answer with the palette's options: pages, rules, traces and evaluations."""
    typed = visit.params.get("q", "").strip()[:_LONGEST]
    words = typed.casefold().split()
    hits, evaluations = _stored(visit, typed, words) if words else ([], [])
    rules = list(islice(_rules(visit, words), _MOST)) if words else []
    if rules and _holds(rules[0].name, words):
        evaluations += _failed_by(visit, rules[0].name)
    exact = typed.lower() if len(typed) >= _SURELY_AN_ID else " "
    distinct = list({stored.evaluation.id: stored for stored in evaluations}.values())
    return visit.render(
        "search.html",
        typed=typed,
        pages={name: path for name, path in _PAGES.items() if _holds(name, words)},
        rules=rules,
        traces=with_masking(
            visit, list({hit.trace.trace_id: hit for hit in hits}.values())[:_MOST]
        ),
        first="evaluations"
        if any(e.evaluation.id.startswith(exact) for e in distinct)
        else "traces"
        if any(hit.trace.trace_id.startswith(exact) for hit in hits)
        else "pages",
        evaluations=[(stored, masking_of(visit, stored)) for stored in distinct[:_MOST]],
    )


def _rules(visit: Visit, words: list[str]) -> Iterator[_Rule]:
    about = {active.name: summary(active) for active in visit.iris.evaluator.ruleset.rules}
    about |= {r.name: r.description or "Custom rule" for r in deployed_rules(visit.iris).rules}
    for name in sorted(about, key=lambda name: not _holds(name, words)):
        if _holds(f"{name} {about[name]}", words):
            yield _Rule(name, about[name], link("/rules/about", name=name))


def _stored(
    visit: Visit, typed: str, words: list[str]
) -> tuple[list[TraceHit], list[StoredEvaluation]]:
    hits: list[TraceHit] = []
    evaluations: list[StoredEvaluation] = []
    if _ID_PREFIX.fullmatch(typed.lower()):
        judged, evaluations = browsing.by_id_prefix(visit.iris, typed.lower(), _MOST)
        hits = [TraceHit(trace=found.trace, evaluation=found.evaluation) for found in judged]
    # The last word is still being typed, unless it is so short that most words begin with it.
    wanted = f"{typed}*" if len(words[-1]) > 2 and typed[-1].isalnum() else typed
    if terms_of(wanted):
        query = TraceQuery(q=wanted, sort_by="timestamp", limit=_MOST)
        hits += get_traces(visit.iris, query).traces
    evaluations += browsing.lone_evaluations(visit.iris, wanted, _MOST)
    evaluations += [
        StoredEvaluation(evaluation=hit.evaluation, output_text=hit.trace.output)
        for hit in hits
        if hit.evaluation and not hit.evaluation.passed
    ]
    return hits, evaluations


def _failed_by(visit: Visit, rule: str) -> Iterator[StoredEvaluation]:
    found = find_findings(visit.iris, FindingQuery(rule=rule, limit=_MOST))
    for judged in browsing.traces_by_id(visit.iris, [f.trace_id for f in found]).values():
        if judged.evaluation:
            yield StoredEvaluation(evaluation=judged.evaluation, output_text=judged.trace.output)


def _holds(text: str, words: list[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)
