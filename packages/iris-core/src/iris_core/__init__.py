"""Judge AI agent runs with deterministic rules. `__all__` is the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import IrisError
    from .guard.decision import Decision
    from .guard.guard import Guard
    from .judging.evaluator import Evaluator, evaluate
    from .judging.masking import Masker
    from .model.evaluation import Evaluation, Finding, Notice
    from .model.evidence import Link, Span, value_at
    from .model.lazy import cached_property
    from .model.trace import Tool, Trace
    from .model.vocabulary import Kind, Need, Severity
    from .plugins.hooks import hookimpl
    from .readers.reader import Document, Reader
    from .rules.json_schemas import SchemaError, violations
    from .rules.rule import Measurement, Outcome, Rule, Skip
    from .subject.actions.operation import Effect, Operation
    from .subject.actions.outcomes import StepOutcome
    from .subject.claims import Claim, ClaimKind, clause_at, deed_claims
    from .subject.clauses import Clause, Stance, clauses_of
    from .subject.cost import unpriced
    from .subject.origins import Origin, Origins, Passage, Place, Source
    from .subject.steps import Step
    from .subject.subject import Subject
    from .text.dates import MONTHS
    from .text.deeds import Deed, deeds_of, english_verb, unspaced_deeds, with_object
    from .text.edits import Edit
    from .text.json_reading import parsed_container
    from .text.layout import unpacked
    from .text.lazy_regex import lazy_regex
    from .text.scanner import Scanner
    from .text.search import find_whole
    from .text.sentences import LIST_MARKER, Sentence, prose_sentences, sentences
    from .text.terms import FENCED_CODE, STOPWORDS, stem, terms, terms_of, unaccented, words
    from .text.text import Text, raw_text
    from .text.values import Value, ValueKind, number_key, values
    from .text.wordlists import Words

__all__ = [
    "FENCED_CODE",
    "LIST_MARKER",
    "MONTHS",
    "STOPWORDS",
    "Claim",
    "ClaimKind",
    "Clause",
    "Decision",
    "Deed",
    "Document",
    "Edit",
    "Effect",
    "Evaluation",
    "Evaluator",
    "Finding",
    "Guard",
    "IrisError",
    "Kind",
    "Link",
    "Masker",
    "Measurement",
    "Need",
    "Notice",
    "Operation",
    "Origin",
    "Origins",
    "Outcome",
    "Passage",
    "Place",
    "Reader",
    "Rule",
    "Scanner",
    "SchemaError",
    "Sentence",
    "Severity",
    "Skip",
    "Source",
    "Span",
    "Stance",
    "Step",
    "StepOutcome",
    "Subject",
    "Text",
    "Tool",
    "Trace",
    "Value",
    "ValueKind",
    "Words",
    "cached_property",
    "clause_at",
    "clauses_of",
    "deed_claims",
    "deeds_of",
    "english_verb",
    "evaluate",
    "find_whole",
    "hookimpl",
    "lazy_regex",
    "number_key",
    "parsed_container",
    "prose_sentences",
    "raw_text",
    "sentences",
    "stem",
    "terms",
    "terms_of",
    "unaccented",
    "unpacked",
    "unpriced",
    "unspaced_deeds",
    "value_at",
    "values",
    "violations",
    "with_object",
    "words",
]

# Imported on first use, because pytest loads this package's plugin in every test run.
_MODULES = {
    "errors": ["IrisError"],
    "guard.decision": ["Decision"],
    "guard.guard": ["Guard"],
    "judging.evaluator": ["Evaluator", "evaluate"],
    "judging.masking": ["Masker"],
    "model.evaluation": ["Evaluation", "Finding", "Notice"],
    "model.evidence": ["Link", "Span", "value_at"],
    "model.lazy": ["cached_property"],
    "model.trace": ["Tool", "Trace"],
    "model.vocabulary": ["Kind", "Need", "Severity"],
    "plugins.hooks": ["hookimpl"],
    "readers.reader": ["Document", "Reader"],
    "rules.json_schemas": ["SchemaError", "violations"],
    "rules.rule": ["Measurement", "Outcome", "Rule", "Skip"],
    "subject.actions.operation": ["Effect", "Operation"],
    "subject.actions.outcomes": ["StepOutcome"],
    "subject.claims": ["Claim", "ClaimKind", "clause_at", "deed_claims"],
    "subject.clauses": ["Clause", "Stance", "clauses_of"],
    "subject.cost": ["unpriced"],
    "subject.origins": ["Origin", "Origins", "Passage", "Place", "Source"],
    "subject.steps": ["Step"],
    "subject.subject": ["Subject"],
    "text.dates": ["MONTHS"],
    "text.deeds": ["Deed", "deeds_of", "english_verb", "unspaced_deeds", "with_object"],
    "text.edits": ["Edit"],
    "text.json_reading": ["parsed_container"],
    "text.layout": ["unpacked"],
    "text.lazy_regex": ["lazy_regex"],
    "text.scanner": ["Scanner"],
    "text.search": ["find_whole"],
    "text.sentences": ["LIST_MARKER", "Sentence", "prose_sentences", "sentences"],
    "text.terms": ["FENCED_CODE", "STOPWORDS", "stem", "terms", "terms_of", "unaccented", "words"],
    "text.text": ["Text", "raw_text"],
    "text.values": ["Value", "ValueKind", "number_key", "values"],
    "text.wordlists": ["Words"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                found = globals()[name] = getattr(import_module(f".{module}", __name__), name)
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
