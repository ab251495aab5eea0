"""Join calls to a model that have no parent span, and so a trace id each, into their turn.

A call goes on from another if its prompt ends with the results that the other asked for.
"""

from collections.abc import Iterable, MutableMapping
from itertools import takewhile
from typing import NamedTuple

from ...model.trace import TraceSpan
from ..loose import digest, obj
from ..messages import Called, Returned
from .conventions import RESOURCE
from .logs import is_log
from .tree import Tree
from .words import said


class Joints(NamedTuple):
    """The keys under which a call finds the one before it, and is found by the next."""

    before: str | None
    after: tuple[str, ...]

    @property
    def sought(self) -> list[str]:
        """The keys that `join` looks up."""
        return [f"asked {self.before}", *(f"answered {key}" for key in self.after)]


def may_be_lone(span: TraceSpan) -> bool:
    """Whether a span is a call with no parent, or a log record that may be such a call's."""
    return is_log(span) or (span.kind == "LLM" and not span.parent_span_id)


def joints_of(spans: Iterable[TraceSpan]) -> Joints | None:
    """Return None unless the spans are one call with no parent, whose content has all arrived."""
    tree = Tree(spans)
    op = tree.root
    # The SDK may have a span of its own below the call's. A stand-in means that more is to come.
    if not may_be_lone(op.span) or all(span.span_id != op.span.span_id for span in tree.spans):
        return None
    if not op.prompt or not (op.reply or op.span.status_code == "ERROR"):
        return None
    service = obj(op.attributes.get(RESOURCE)).get("service.name")
    asked = said(op.prompt, "user")[-1:]
    ending = takewhile(
        lambda e: isinstance(e, Returned) or e[0] in ("aside", "system"), op.prompt[::-1]
    )
    results = sorted(e.id or e.name or "" for e in ending if isinstance(e, Returned))
    calls = sorted(e.id or e.name for e in op.reply if isinstance(e, Called) and not e.hosted)
    # A request that names the previous response does not repeat the question.
    after = dict.fromkeys(digest(service, words, calls) for words in (asked, []) if calls)
    return Joints(digest(service, asked, results) if results else None, tuple(after))


def join(own: str, joints: Joints, links: MutableMapping[str, str]) -> list[str]:
    """Return the trace ids that make one turn with `own`, first the one that they all now go by.

    `links` holds what earlier calls left for later ones. An empty value is no link.
    """
    earlier = links.get(f"asked {joints.before}")
    later = [links[key] for key in joints.sought[1:] if links.get(key)]
    members = list(dict.fromkeys([earlier or own, own, *later]))
    for key in joints.after:
        links[f"asked {key}"] = members[0]
        if links.get(f"answered {key}"):
            links[f"answered {key}"] = ""
    if joints.before and not earlier:
        links[f"answered {joints.before}"] = members[0]
    return members
