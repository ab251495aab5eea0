"""A trace's spans as a tree, and the model calls in it."""

from collections.abc import Callable, Iterable

from ...model.trace import ModelCall, TraceSpan
from ..loose import milliseconds
from .conventions import Operation
from .logs import is_log, with_their_logs

Test = Callable[[Operation], object]


class Tree:
    """`operations` are in order of starting, whatever order the spans came in."""

    def __init__(self, spans: Iterable[TraceSpan]) -> None:
        self._spans = {span.span_id: span for span in spans}
        by_id = {span.span_id: Operation(span) for span in with_their_logs(self._spans.values())}
        by_time = sorted(
            by_id.values(), key=lambda op: (op.span.start_time, op.end, op.span.span_id)
        )
        children: dict[str | None, list[Operation]] = {}
        for op in by_time:
            children.setdefault(op.span.parent_span_id, []).append(op)
        self._top_down: list[Operation] = []
        placed: set[Operation] = set()
        # True roots come first, then spans whose parent is absent, then any caught in a cycle.
        for root in sorted(
            by_time, key=lambda op: (op.span.parent_span_id in by_id, bool(op.span.parent_span_id))
        ):
            level = [] if root in placed else [root]
            while level:
                placed.update(level)
                self._top_down += level
                below = [(op, child) for op in level for child in children.get(op.span.span_id, ())]
                level = [child for _, child in below if child not in placed]
                for op, child in below:
                    if child not in placed:
                        child.parent, child.depth = op, op.depth + 1
        self.root = self._top_down[0]
        self.operations = sorted(by_time, key=lambda op: (op.span.start_time, op.depth))

    @property
    def spans(self) -> list[TraceSpan]:
        """The spans as they came, in order of starting, and then the log records."""
        own = [self._spans.get(op.span.span_id) for op in self.operations]
        logs = sorted(filter(is_log, self._spans.values()), key=lambda s: (s.start_time, s.span_id))
        return [*(span for span in own if span and not is_log(span)), *logs]

    def above(self, test: Test) -> set[Operation]:
        """Return the operations with a descendant that passes the test."""
        found: set[Operation] = set()
        for op in reversed(self._top_down):
            if op.parent and (op in found or test(op)):
                found.add(op.parent)
        return found

    def below(self, test: Test) -> set[Operation]:
        """Return the operations with an ancestor that passes the test."""
        found: set[Operation] = set()
        for op in self._top_down:
            if op.parent and (op.parent in found or test(op.parent)):
                found.add(op)
        return found

    def innermost(self, test: Test) -> list[Operation]:
        """Return those that pass the test and have no descendant that does."""
        outer = self.above(test)
        return [op for op in self.operations if op not in outer and test(op)]

    def outermost(self, test: Test) -> list[Operation]:
        """Return those that pass the test and have no ancestor that does."""
        inner = self.below(test)
        return [op for op in self.operations if op not in inner and test(op)]

    def model_calls(self) -> list[ModelCall]:
        """Return one entry a call. Usage counts only where no descendant reports any."""
        counted = set(self.innermost(lambda op: op.usage))
        covered = counted | self.above(counted.__contains__) | self.below(counted.__contains__)
        # A model call that reports no usage still cost something, unless it failed.
        counted.update(
            op
            for op in self.innermost(lambda op: op.span.kind == "LLM")
            if op not in covered
            and op.span.span_id in self._spans
            and op.span.status_code != "ERROR"
        )
        models = {op.model for op in self.operations if op.model}
        only_model = models.pop() if len(models) == 1 else None
        return [
            ModelCall(
                model=op.model or only_model,
                provider=op.provider,
                token_usage=op.usage,
                cost_usd=op.cost,
                latency_ms=milliseconds(op.span.start_time, op.span.end_time),
                started_at=op.span.start_time,
                span_id=op.span.span_id,
            )
            for op in self.operations
            if op in counted
        ]
