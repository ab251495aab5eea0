"""The shapes of replies that both doors give. A schema names only the top-level keys."""

from typing import Any

from iris_core.model.evaluation import Evaluation

Schema = dict[str, Any]


def shape(**properties: str | Schema) -> Schema:
    """Describe an object. A value is a schema or a type, with `?` if it may be null or absent."""
    described: dict[str, Schema] = {}
    required = []
    for name, kind in properties.items():
        if isinstance(kind, str) and kind.endswith("?"):
            described[name] = {"type": [kind.removesuffix("?"), "null"]}
        else:
            described[name] = {"type": kind} if isinstance(kind, str) else kind
            required.append(name)
    return {"type": "object", "properties": described, "required": required}


def extended(schema: Schema, **properties: str | Schema) -> Schema:
    """Return an object's schema with more keys."""
    more = shape(**properties)
    return {
        **schema,
        "properties": schema["properties"] | more["properties"],
        "required": schema["required"] + more["required"],
    }


def verdict_only(evaluation: Evaluation) -> dict[str, Any]:
    """Return what stands for an evaluation where many are listed."""
    return {
        "id": evaluation.id,
        "verdict": {"risk": None} | evaluation.verdict.to_wire(),
        "passed": evaluation.passed,
        "score": evaluation.score,
    }


LOGGED = shape(
    trace_id="string",
    status="string",
    evaluation="object?",
    cost_usd="number?",
    cost_source="string?",
    cost_estimate="object?",
)
EVALUATION = shape(
    verdict=shape(
        state={"type": "string", "enum": ["pass", "fail", "unknown"]},
        basis="string",
        by="array",
        reason="string",
    ),
    id="string",
    passed="boolean",
    score="number",
    rule_results="array",
    coverage="object",
    provenance="object",
)
TRACE_PAGE = shape(
    traces="array", total="integer", limit="integer", offset="integer", search="object?"
)
DEPLOYMENT = shape(rule="object", replaced="array?", warning="string?")
COMPARISON = shape(
    summary="string",
    comparable="boolean",
    method="string",
    before="object",
    after="object",
    difference="object?",
    paired="object?",
    worse="boolean?",
    better="boolean?",
    smallest_detectable="number?",
    regressions="array",
    improvements="array",
)
