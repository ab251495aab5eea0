"""Judge AI agent runs with deterministic rules. `__all__` is the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import IrisError
    from .judging.evaluator import Evaluator, evaluate
    from .model.evaluation import Evaluation, Finding, Notice
    from .model.evidence import Link, Span
    from .model.trace import Trace
    from .model.vocabulary import Kind, Need, Severity
    from .plugins.hooks import hookimpl
    from .readers.reader import Document, Reader
    from .rules.rule import Measurement, Outcome, Rule, Skip
    from .subject.origins import Origin, Origins, Passage, Place, Source
    from .subject.steps import Step
    from .subject.subject import Subject
    from .text.scanner import Scanner
    from .text.search import find_whole
    from .text.text import Text
    from .text.values import Value, ValueKind, values

__all__ = [
    "Document",
    "Evaluation",
    "Evaluator",
    "Finding",
    "IrisError",
    "Kind",
    "Link",
    "Measurement",
    "Need",
    "Notice",
    "Origin",
    "Origins",
    "Outcome",
    "Passage",
    "Place",
    "Reader",
    "Rule",
    "Scanner",
    "Severity",
    "Skip",
    "Source",
    "Span",
    "Step",
    "Subject",
    "Text",
    "Trace",
    "Value",
    "ValueKind",
    "evaluate",
    "find_whole",
    "hookimpl",
    "values",
]

# Imported on first use, because pytest loads this package's plugin in every test run.
_MODULES = {
    "errors": ["IrisError"],
    "judging.evaluator": ["Evaluator", "evaluate"],
    "plugins.hooks": ["hookimpl"],
    "model.evaluation": ["Evaluation", "Finding", "Notice"],
    "model.evidence": ["Link", "Span"],
    "model.trace": ["Trace"],
    "model.vocabulary": ["Kind", "Need", "Severity"],
    "readers.reader": ["Document", "Reader"],
    "rules.rule": ["Measurement", "Outcome", "Rule", "Skip"],
    "subject.origins": ["Origin", "Origins", "Passage", "Place", "Source"],
    "text.search": ["find_whole"],
    "subject.steps": ["Step"],
    "subject.subject": ["Subject"],
    "text.scanner": ["Scanner"],
    "text.text": ["Text"],
    "text.values": ["Value", "ValueKind", "values"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
