"""What is fuzzed. Bad input may be rejected, so any exception from `run` is a crash."""

import gzip
import json
from pathlib import Path

from tests.support.formats import FILES, SCHEMA, lines

from iris_core.judging.pricing import priced
from iris_core.model.limits import Limits
from iris_core.model.parse import parse_trace
from iris_core.readers.known import built_in_readers
from iris_core.readers.records import read_records
from iris_core.rules.custom.file import RulesFile
from iris_core.rules.custom.types import build_rule
from iris_core.settings.settings import Pricing
from iris_core.subject.subject import Subject

TRACE = {
    "agent_name": "support",
    "timestamp": "2026-01-05T10:00:00Z",
    "session_id": "s",
    "input": "Where is order 7?",
    "output": '{"order": "7", "items": [1, 2.5, "é"], "note": {"a": null}}',
    "tool_calls": [{"tool_name": "read_file", "input": {"path": "a/../b"}, "output": "Shipped"}],
    "token_usage": {"prompt_tokens": 10, "completion_tokens": 5},
    "cost_usd": 0.01,
    "metadata": {"model": "gpt-4o"},
}
TABLE = 'agent_name,input,output,latency_ms,tool_calls\na,Hi,"Hello, ""you""",12,[]\n'
RICH_SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"item": {"$id": "item", "anyOf": [{"multipleOf": 0.5}, {"pattern": "^\\p{L}$"}]}},
    "properties": {"items": {"items": {"$ref": "#/$defs/item"}, "uniqueItems": True}},
    "patternProperties": {"^o": {"enum": ["7"]}},
    "unevaluatedProperties": False,
}
CONFIGS = [
    ("regex_match", {"pattern": r"^(?<a>[\w-]+|\u{1F600}){1,3}\k<a>(?!\d)\cA$", "flags": "imu"}),
    ("regex_no_match", {"pattern": r"(?i)\bor[^\s\x41-\u0050]+?(?<=r)\p{Lu}.(a|b)\1"}),
    ("min_length", {"min_length": 3}),
    ("max_length", {"max": 3}),
    ("contains_keywords", {"keywords": ["order", "É"], "threshold": 0.5}),
    ("excludes_keywords", {"keywords": ["order"]}),
    ("json_schema", {"schema": SCHEMA}),
    ("json_schema", {"schema": RICH_SCHEMA}),
    ("json_schema", {"schema": SCHEMA | {"$schema": "http://json-schema.org/draft-04/schema#"}}),
    ("cost_threshold", {"max_cost": 0.001}),
    ("action_policy", {"allow": [{"tool": "read_*", "args": {"/path": "**/b?"}}], "deny": []}),
]


class Readers:
    """A file of any format, as `iris check` reads it."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "input"
        self._readers = built_in_readers()
        texts = [*(lines(*records) for records in FILES.values()), lines(TRACE, TRACE), TABLE]
        self.seeds = [text.encode() for text in texts]
        self.seeds += [
            gzip.compress(TABLE.encode()),
            json.dumps([TRACE], indent=1).encode("utf-16"),
        ]

    def run(self, data: bytes) -> None:
        """Read the file, and write each trace as the store would."""
        self._file.write_bytes(data)
        for record in read_records([str(self._file)], readers=self._readers, limits=Limits()):
            if record.trace:
                priced(record.trace, Pricing()).model_dump_json()
            elif "reader crashed" in (error := record.error or ""):
                raise type(error.replace(" ", "_"), (Exception,), {})


class CustomRules:
    """`custom-rules.json`. A rule that is accepted must also run."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "custom-rules.json"
        self._trace = parse_trace(TRACE)
        entry = {"id": "rule-1", "name": "a", "severity": "high", "createdAt": TRACE["timestamp"]}
        definitions = [{"name": "a", "type": kind, "config": config} for kind, config in CONFIGS]
        files = [{"version": 1, "rules": [entry | {"definition": one}]} for one in definitions]
        self.seeds = [lines(file).encode() for file in files]

    def run(self, data: bytes) -> None:
        """Read the file, and run each of its rules on a trace."""
        self._file.write_bytes(data)
        for deployed in RulesFile(self._file).read().rules:
            json.dumps(deployed.to_wire(), allow_nan=False)
            try:
                list(build_rule(deployed.definition).check(Subject(self._trace)))
            except TimeoutError:  # how a slow pattern is stopped
                return


TARGETS: dict[str, type[Readers | CustomRules]] = {"readers": Readers, "rules": CustomRules}
