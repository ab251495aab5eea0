"""Rules for whether the answer keeps to the question."""

from iris_core import Rule, hookimpl

from .keyword_overlap import KeywordOverlap
from .topic_consistency import TopicConsistency


@hookimpl
def register_rules() -> list[type[Rule]]:
    return [KeywordOverlap, TopicConsistency]
