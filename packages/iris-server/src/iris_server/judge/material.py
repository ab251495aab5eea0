"""The run that a judge is asked about, and the masking of whatever is sent of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from iris_core.errors import IrisError
from iris_core.judging.masking import MASK, Masker, mask_text, secret_texts
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import Trace
from iris_core.subject.steps import Step
from iris_core.subject.subject import Subject

from ..services.history import Histories
from ..services.iris import Iris
from ..services.traces import get_trace

_LONGEST_STEP_PART = 1_000


class MissingTextError(IrisError):
    """A template reads a text that the run lacks."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: is required by this template.")
        self.name = name


@dataclass(frozen=True)
class Material:
    """A run with an output."""

    subject: Subject
    output: str
    _secrets: Sequence[str]
    _maskers: Sequence[Masker]

    def masked(self, text: str) -> str:
        """Hide what the maskers find, and what any rule marked secret anywhere in the run."""
        hidden = mask_text(text, self._maskers)
        for secret in self._secrets:
            hidden = hidden.replace(secret, MASK * len(secret))
        return hidden

    def stored_output(self, iris: Iris) -> str:
        """Return the output as `storage.redact` lets it be stored."""
        return self.output if iris.server.storage.redact == "none" else self.masked(self.output)

    def texts(
        self, reads: Sequence[str], needs: str | None, source: str | None = None
    ) -> dict[str, str]:
        """Return the texts that `reads` names and the output, masked. `needs` must be one."""
        trace, earlier = self.subject.trace, self.subject.earlier
        if not source and needs == "source_material":
            source = self.tool_results()
        held = {
            "conversation": "\n\n".join(map(self._retold, earlier))
            if "conversation" in reads
            else "",
            "input": trace.input,
            "expected": trace.expected,
            "source_material": source,
        }
        texts = {
            name: self.masked(text)
            for name, text in held.items()
            if name in reads and text and not text.isspace()
        }
        if needs and needs not in texts:
            raise MissingTextError(needs)
        if "tool_calls" in reads and self.subject.steps:
            texts["tool_calls"] = self.tool_calls()
        return texts | {"output": self.masked(self.output)}

    def tool_calls(self) -> str:
        """Return the calls in order, with long arguments and results shortened."""
        return "\n\n".join(map(self._described, self.subject.steps))

    def tool_results(self) -> str:
        """Return all that the agent's tools gave it."""
        return "\n\n".join(step.result.text for step in self.subject.steps if step.result)

    def _retold(self, turn: Subject) -> str:
        asked, answered = (self.masked(t.raw.text) for t in (turn.input, turn.output))
        return f"user: {asked[:_LONGEST_STEP_PART]}\nagent: {answered[:_LONGEST_STEP_PART]}"

    def _described(self, step: Step) -> str:
        lines = [f"{step.index + 1}. {self.masked(step.name)}{' (failed)' * step.failed}"]
        parts = {"arguments": step.arguments, "result": step.result, "error": step.error}
        for name, part in parts.items():
            if text := self.masked(part.text):
                omitted = len(text) - _LONGEST_STEP_PART
                note = f" [{omitted:,} more characters not shown]" if omitted > 0 else ""
                lines.append(f"{name}: {text[:_LONGEST_STEP_PART]}{note}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Gathered(Material):
    """A run, and what the rules made of it."""

    by_rules: Evaluation


def gather(iris: Iris, trace: Trace | None, trace_id: str | None, **sent: str | None) -> Gathered:
    """Lay the texts that were sent over a stored trace, or over one that is not stored."""
    history: Sequence[Trace] = ()
    if trace_id is not None:
        trace = stored = get_trace(iris, trace_id).trace
        history = Histories(iris.store.reading).before(stored)
    given = {name: text for name, text in sent.items() if text is not None}
    trace = (trace or Trace(agent_name="agent")).model_copy(update=given)
    if not trace.output or trace.output.isspace():
        raise IrisError("output: there is no text to judge. Send one, or a trace that has one.")
    subject = Subject(trace, history)
    by_rules = iris.evaluator.evaluate(trace, history=history, eval_type="all", ask_judge=False)
    secrets = secret_texts(by_rules.rule_results, subject)
    return Gathered(subject, trace.output, secrets, iris.evaluator.maskers, by_rules)
