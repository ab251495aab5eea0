"""Have a language model grade an output, and store its judgment."""

import asyncio
from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from iris_core.model.base import Strict, Wire
from iris_core.model.evidence import SampleEvidence
from iris_core.model.fields import Name, String
from iris_core.model.trace import Trace
from iris_core.rules.custom.llm_judge import TemplateName
from iris_core.rules.ruleset import digest

from ..judge.asking import Answered, Judge
from ..judge.budget import Budget
from ..judge.material import gather
from ..judge.outcome import Caveat, as_evaluation, judge_result, lowest_cap, narrowed
from ..judge.providers import family_of
from ..judge.question import Sampling, output_room
from ..judge.settings import Dollars, ProviderName
from ..judge.templates import TEMPLATES, Grade, rubric_template
from .evaluations import store_judgment
from .iris import Iris


class ModelRequest(Strict):
    """What every call that asks a model takes."""

    output: String | None = Field(None, description="The answer. Required without trace_id.")
    model: Name = Field(description="The judge, such as claude-haiku-4-5 or gpt-4o-mini.")
    provider: ProviderName | None = None
    trace_id: Name | None = Field(None, description="A stored trace that supplies what is omitted.")
    max_output_tokens: int | None = Field(
        None, ge=1, le=4096, description="512, or 1536 for a model that thinks first."
    )
    timeout_ms: int = Field(60_000, ge=1, le=600_000)

    @property
    def output_room(self) -> int:
        """The tokens that the reply may take."""
        return self.max_output_tokens or output_room(self.model)


class JudgeRequest(ModelRequest):
    """An output, and what to judge it by."""

    template: TemplateName | None = Field(
        None,
        description="correctness needs expected; faithfulness, source_material; relevance, input.",
    )
    rubric: String | None = Field(None, description="Your own criteria, in place of a template.")
    input: String | None = None
    expected: String | None = None
    source_material: String | None = None
    agent_model: Name | None = None
    max_cost_usd: Dollars | None = Field(None, description="Can only lower the operator's cap.")
    temperature: float = Field(0, ge=0, le=2)

    @model_validator(mode="after")
    def _has_one_measure(self) -> Self:
        if bool(self.template) == bool(self.rubric and self.rubric.strip()):
            raise ValueError(f"give either a rubric or a template: {', '.join(TEMPLATES)}")
        return self


class Judgment(Wire):
    """A model's grade. `passed` is `score >= threshold`, whatever the model itself claimed."""

    id: str
    passed: bool
    score: float
    threshold: float
    rationale: str
    dimensions: dict[str, float]
    model: str
    provider: ProviderName
    template: str
    rubric: str | None = None
    input_tokens: int
    output_tokens: int
    cost_usd: float
    latency_ms: int
    warnings: list[Caveat] | None = None


async def judge_output(iris: Iris, request: JudgeRequest, trace: Trace | None = None) -> Judgment:
    """Grade an output. `trace` supplies what the request omits, as a stored one would."""
    grading = await asyncio.to_thread(_Grading, iris, request, trace)
    budget = Budget(iris, grading.cap, "IRIS_LLM_JUDGE_MAX_COST_USD_PER_EVAL")
    answered = await grading.judge.ask(grading.question, Grade, budget)
    return await asyncio.to_thread(grading.stored, answered)


class _Grading:
    """The blocking work before and after the request to the model."""

    def __init__(self, iris: Iris, request: JudgeRequest, trace: Trace | None) -> None:
        self._iris, self._request = iris, request
        sampling = Sampling(
            request.model, request.output_room, request.temperature, request.timeout_ms
        )
        self.judge = Judge.load(iris, sampling, request.provider)
        sent = {"output": request.output, "input": request.input, "expected": request.expected}
        self._material = gather(iris, trace, request.trace_id, **sent)
        self._rubric = None if request.template else self._material.masked(request.rubric or "")
        self._template = (
            TEMPLATES[request.template] if request.template else rubric_template(self._rubric or "")
        )
        reads, needs = (*self._template.reads, "tool_calls"), self._template.needs
        self.question = self._template.question(
            self._material.texts(reads, needs, request.source_material)
        )
        allowed = iris.server.judge.max_cost_usd
        self.cap, self._cap_caveats = lowest_cap("max_cost_usd", request.max_cost_usd, allowed)

    def stored(self, answered: Answered[Grade]) -> Judgment:
        request, template, material = self._request, self._template, self._material
        grade, bill, name = answered.answer, answered.bill, request.template or "rubric"
        passed, rationale = grade.score >= template.pass_at, material.masked(grade.rationale)
        sample = SampleEvidence(score=grade.score, rationale_hash=digest(rationale))
        evaluation = as_evaluation(
            judge_result(
                f"llm_judge_{name}", passed, grade.score, rationale, template.answers, [sample]
            ),
            f"{request.model} gave {grade.score:g} for {name}; {template.pass_at:g} passes.",
            material,
            request.trace_id,
            model=request.model,
            task=template.task,
            threshold=template.pass_at,
        )
        judgment = Judgment(
            id=evaluation.id,
            passed=passed,
            score=grade.score,
            threshold=template.pass_at,
            rationale=rationale,
            dimensions={k: n for k, n in grade.dimensions.items() if k in template.dimensions},
            model=request.model,
            provider=self.judge.provider.name,
            template=name,
            rubric=self._rubric,
            input_tokens=bill.input_tokens,
            output_tokens=bill.output_tokens,
            cost_usd=bill.cost_usd,
            latency_ms=answered.latency_ms,
            warnings=[*self._cap_caveats, *self._caveats()] or None,
        )
        store_judgment(
            self._iris,
            evaluation,
            kind="judge",
            detail=judgment.to_wire(),
            output_text=material.stored_output(self._iris),
            cost_usd=bill.cost_usd,
        )
        return judgment

    def _caveats(self) -> Iterator[Caveat]:
        request, trace = self._request, self._material.subject.trace
        if request.temperature and not self.judge.api.takes_temperature(request.model):
            yield narrowed("temperature", "This model takes no temperature, so none was sent.")
        recorded = [
            (trace.metadata or {}).get("model"),
            *(c.model for c in trace.model_calls or ()),
        ]
        agents = [request.agent_model] if request.agent_model else recorded
        kin = {family_of(model) or model for model in agents if isinstance(model, str)}
        if (family_of(request.model) or request.model) in kin:
            message = "The judge is of the agent's own model family, and may favour its answers."
            yield Caveat(code="IRIS_JUDGE_SAME_FAMILY", field="model", message=message)
