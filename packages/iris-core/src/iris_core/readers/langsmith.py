"""LangSmith's runs: flat, nested in `child_runs`, or an upload's `post` and `patch`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..errors import InvalidTraceError
from ..model.limits import Limits
from ..model.trace import TokenUsage, Trace, TraceSpan
from .loose import (
    Object,
    amount,
    as_text,
    decoded,
    dig,
    first,
    items,
    label,
    moment,
    obj,
    objects,
    string,
)
from .platforms import arguments_of, span_attributes
from .reader import Document, Reader
from .spans.assemble import assemble
from .spans.decode import checked_span
from .spool import Spool
from .usage import provider_usage

_KINDS = {"llm": "LLM", "embedding": "LLM", "tool": "TOOL"}
_LISTS = ("post", "patch", "runs")
_THREADS = ("thread_id", "session_id", "conversation_id")


class LangSmithReader(Reader):
    """A trace for each root run."""

    name = "langsmith"
    joins_files = True

    def recognizes(self, record: Object) -> bool:
        return any("run_type" in run or "dotted_order" in run for run in _listed(record)[:1])

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        with Spool[Object](limits) as spool:
            # For a run that does not name its trace: the run that it leads up to.
            leads_to: dict[str, str] = {}
            for document in documents:
                for run in _flattened(_listed(obj(document.value))):
                    run_id, trace_id = label(run.get("id")), _trace_id(run)
                    if run_id is None:
                        yield document.holding(InvalidTraceError("id: a LangSmith run needs one"))
                        continue
                    spool.add(trace_id or run_id, run, document, moment(run.get("start_time")))
                    if above := trace_id or label(run.get("parent_run_id")):
                        leads_to[run_id] = above
            for run_id in list(leads_to):
                spool.move(run_id, _root(run_id, leads_to))
            yield from spool.traces(partial(_trace, limits=limits))


def _listed(record: Object) -> list[Object]:
    return [run for key in _LISTS for run in objects(record.get(key))] or [record]


def _flattened(runs: list[Object], parent: Object | None = None) -> Iterator[Object]:
    for run in runs:
        flat = {key: value for key, value in run.items() if value not in (None, "")}
        # The command `langsmith trace export` has names of its own.
        own: Object = {"id": flat.get("run_id")}
        own |= {"extra": {"metadata": flat["custom_metadata"]}} if "custom_metadata" in flat else {}
        flat = own | obj(flat.get("token_usage")) | obj(flat.get("costs")) | flat
        if parent:
            flat = {"parent_run_id": parent.get("id"), "trace_id": _trace_id(parent), **flat}
        children = objects(flat.pop("child_runs", None))
        yield flat
        yield from _flattened(children, flat)


def _trace_id(run: Object) -> str | None:
    first_step = string(run.get("dotted_order")).partition(".")[0]
    return label(run.get("trace_id")) or label(first_step.partition("Z")[2])


def _root(run_id: str, leads_to: dict[str, str]) -> str:
    path: dict[str, None] = {}
    while run_id in leads_to and run_id not in path:
        path[run_id] = None
        run_id = leads_to[run_id]
    leads_to.update(dict.fromkeys(path, run_id))
    return run_id


def _trace(trace_id: str, parts: list[Object], limits: Limits) -> Trace:
    runs: dict[str | None, Object] = {}
    for part in parts:
        runs.setdefault(label(part["id"]), {}).update(part)
    return assemble(trace_id, [_span(run, limits) for run in runs.values()], limits, "langsmith")


def _span(run: Object, limits: Limits) -> TraceSpan:
    kind = string(run.get("run_type"))
    extra, inputs, outputs = (decoded(run.get(key)) for key in ("extra", "inputs", "outputs"))
    metadata, parameters = obj(dig(extra, "metadata")), obj(dig(extra, "invocation_params"))
    model = metadata.get("ls_model_name") or first(parameters, "model", "model_name")
    if kind == "tool":
        inputs, outputs = _tool_arguments(inputs), _only(outputs, "output")
    attributes = {
        "langsmith.span.kind": kind,
        "gen_ai.request.model": label(model or dig(inputs, "model")) if kind == "llm" else None,
        "gen_ai.provider.name": label(metadata.get("ls_provider")),
        "gen_ai.tool.definitions": parameters.get("tools"),
        "gen_ai.usage.cost": amount(run.get("total_cost")) or None,
        "gen_ai.conversation.id": label(run.get("thread_id") or first(metadata, *_THREADS)),
        "iris.agent_name": None if run.get("parent_run_id") else label(run.get("name")),
        "input.value": inputs,
        "output.value": outputs,
    }
    for n, found in enumerate(items(dig(outputs, "documents")) if kind == "retriever" else ()):
        text = dig(found, "page_content") or dig(found, "kwargs", "page_content") or found
        attributes[f"retrieval.documents.{n}.document.content"] = as_text(text)
    failed = run.get("error") or run.get("status") == "error"
    fields = {
        "span_id": label(run["id"]),
        "parent_span_id": label(run.get("parent_run_id")),
        "name": string(run.get("name")),
        "kind": _KINDS.get(kind, "INTERNAL"),
        "start_time": moment(run.get("start_time") or _dotted_time(run)),
        "end_time": moment(run.get("end_time")),
        "status_code": "ERROR" if failed else "UNSET",
        "status_message": string(run.get("error")) or None,
        "attributes": span_attributes(attributes, _usage(run, obj(outputs))),
    }
    return checked_span(fields, limits)


def _dotted_time(run: Object) -> str:
    """Each step of `dotted_order` opens with its run's start, such as `20260102T030405678901Z`."""
    stamp = string(run.get("dotted_order")).rpartition(".")[2].partition("Z")[0]
    return f"{stamp[:15]}.{stamp[15:]}"


def _only(value: Any, key: str) -> Any:
    return value[key] if obj(value).keys() == {key} else value


def _tool_arguments(inputs: Any) -> Any:
    parsed = arguments_of(decoded(_only(inputs, "input")))
    return parsed if isinstance(parsed, dict) else inputs


def _usage(run: Object, outputs: Object) -> TokenUsage | None:
    """An upload has no totals yet: its usage is still inside the outputs."""
    generation = next(iter(items(outputs.get("generations"))), None)
    message = dig(next(iter(items(generation)), generation), "message")
    reported = (
        run,
        first(outputs, "usage_metadata", "usage"),
        dig(message, "kwargs", "usage_metadata") or dig(message, "usage_metadata"),
        dig(outputs, "llm_output", "token_usage"),
    )
    sources = reported if run.get("run_type") == "llm" else reported[:1]
    return next(filter(None, map(provider_usage, sources)), None)
