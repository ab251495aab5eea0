"""Accept findings like a false alarm, so that they decide nothing from now on."""

import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import tomlkit
from pydantic import Field

from iris_core.errors import IrisError
from iris_core.judging.accepting import Traits, traits_of
from iris_core.judging.fingerprints import Fingerprints
from iris_core.judging.masking import mask_text
from iris_core.model.acceptance import Acceptance
from iris_core.model.base import Strict, Wire
from iris_core.model.evaluation import MAX_EVIDENCE
from iris_core.model.fields import String
from iris_core.subject.subject import Subject

from ..store.queries import FindingQuery
from ..store.records import StoredFinding, trace_of
from .audit import record_change
from .errors import NotFoundError
from .iris import Iris

Scope = Literal["value", "tool", "source"]

_PREVIEWED = 500


class AcceptRequest(Strict):
    """A finding, and which of its rule's findings for the same agent count as like it."""

    finding: String = Field(description="A finding's id.")
    scope: Scope = Field("value", description="The same value, calls of its tool, or its results.")


class Offer(Wire):
    """An acceptance, and the open failures that it covers, among its rule's newest 500."""

    scope: Scope
    acceptance: Acceptance
    covers: list[StoredFinding]


def offers(iris: Iris, finding_id: str) -> tuple[StoredFinding, list[Offer]]:
    """Return a finding, and the ways in which it can be accepted. Nothing is written."""
    with iris.store.reading() as db:
        found = [f for f in db.findings.of_traces([trace_of(finding_id)]) if f.id == finding_id]
        if not found:
            raise NotFoundError("No finding has this id. Its trace may have changed.")
        finding = found[0]
        like = FindingQuery(rule=finding.rule, agent_name=finding.agent_name, limit=_PREVIEWED)
        others = [other for other in db.findings.find(like) if other.id != finding_id]
    (_, own), *described = _described(iris, [finding, *others])
    made = []
    for scope, fields in _scopes(iris, finding, own):
        acceptance = Acceptance(
            rule=finding.rule, agent=finding.agent_name, note=finding.message, **fields
        )
        covers = [
            other
            for other, traits in described
            if traits and all(one.is_covered_by(acceptance) for one in traits)
        ]
        made.append(Offer(scope=scope, acceptance=acceptance, covers=covers))
    return finding, made


def accept(iris: Iris, request: AcceptRequest) -> Offer:
    """Put an acceptance in force. The open failures that it covers become `accepted`."""
    finding, possible = offers(iris, request.finding)
    if (offer := next((one for one in possible if one.scope == request.scope), None)) is None:
        scopes = ", ".join(one.scope for one in possible) or "none"
        raise IrisError(f"scope: this finding cannot be accepted so. It can be by: {scopes}.")
    own = {"id": f"accept-{secrets.token_hex(4)}", "created_at": datetime.now(UTC)}
    offer.acceptance = offer.acceptance.model_copy(update=own)
    with iris.rules.editing("accepted") as entries:
        entries.append(entry := offer.acceptance.to_wire())
    record_change(iris, "acceptance.add", {"name": finding.rule, **entry}, acceptance=entry)
    with iris.store.writing() as db:
        db.findings.mark(finding.id, "false_alarm")
        for covered in offer.covers:
            db.findings.mark(covered.id, "accepted")
    return offer


def revoke(iris: Iris, acceptance_id: str) -> None:
    """Let such findings decide again, or raise `NotFoundError`. Stored verdicts stay."""
    with iris.rules.editing("accepted") as entries:
        gone = [e for e in entries if isinstance(e, dict) and e.get("id") == acceptance_id]
        if not gone:
            raise NotFoundError("No acceptance has this id.")
        entries[:] = [entry for entry in entries if entry not in gone]
    record_change(
        iris, "acceptance.revoke", {"name": gone[0].get("rule"), **gone[0]}, before=gone[0]
    )


def as_toml(acceptances: Sequence[Acceptance]) -> str:
    """Return acceptances as they are written in `iris.toml`."""
    bookkeeping = {"id", "created_at"}
    entries = [
        a.model_dump(mode="json", exclude_none=True, exclude=bookkeeping) for a in acceptances
    ]
    return tomlkit.dumps({"accept": entries}) if entries else ""


def _scopes(
    iris: Iris, finding: StoredFinding, traits: Sequence[Traits]
) -> Iterator[tuple[Scope, dict[str, Any]]]:
    def is_plain(name: str) -> bool:
        return 0 < len(name) <= 512 and mask_text(name, iris.evaluator.maskers) == name

    if not traits or not is_plain(finding.agent_name):
        return
    yield "value", {"fingerprints": sorted({one.fingerprint for one in traits})}
    named: dict[Scope, set[frozenset[str]]] = {
        "tool": {one.tools for one in traits},
        "source": {one.sources for one in traits},
    }
    for scope, (names, *differing) in named.items():
        if not differing and len(names) == 1 and is_plain(min(names)):
            yield scope, {scope: min(names)}


def _described(
    iris: Iris, findings: Sequence[StoredFinding]
) -> Iterator[tuple[StoredFinding, list[Traits]]]:
    """Yield the traits of all that a rule found in a trace, or none unless all are listed."""
    for finding in findings:
        with iris.store.reading() as db:
            judged = db.traces.get(finding.trace_id)
            results = judged.evaluation.failures if judged and judged.evaluation else []
            result = next((r for r in results if r.rule_name == finding.rule), None)
            if not (judged and result and 0 < len(result.findings or ()) <= MAX_EVIDENCE):
                yield finding, []
                continue
            earlier = db.traces.get_all(sorted({s.trace_id for s in result.spans if s.trace_id}))
        subject = Subject(judged.trace, [turn.trace for turn in earlier])
        if finding.fingerprints:  # These were taken before any redaction.
            prints = finding.fingerprints.split()
        else:
            anew = Fingerprints(results, subject, iris.evaluator.maskers)
            prints = [anew.of(result, one) for one in result.findings or ()]
        yield (
            finding,
            [
                traits_of(one, print_, subject)
                for one, print_ in zip(result.findings or (), prints, strict=False)
            ],
        )
