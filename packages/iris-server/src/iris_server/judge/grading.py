"""Answer the rules that ask a judge: `rubric` and `llm_judge`."""

import asyncio
import math
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing

from iris_core.errors import IrisError
from iris_core.judging.masking import secret_texts
from iris_core.model.evaluation import RuleResult
from iris_core.rules.custom.llm_judge import Criteria, Grade
from iris_core.rules.rule import Skip
from iris_core.subject.subject import Subject

from ..services.iris import Iris
from . import templates
from .asking import Judge
from .budget import Budget
from .cache import GradeCache
from .material import Material, MissingTextError
from .question import Question, Sampling, output_room

_AT_ONCE = 8
_NO_MODEL = "no judge model is set. Set IRIS_JUDGE_MODEL, and a key for it (docs/judge.md)"


class Grading:
    """One installation's judge. Threads share its loop, its budget and its limit on requests."""

    def __init__(self, iris: Iris) -> None:
        self._iris = iris
        self._cache = GradeCache(iris.home / "judge-cache")
        self._lock = threading.Lock()
        self._judge: Judge | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._asking: dict[str, asyncio.Task[Grade | Skip]] = {}
        each = iris.server.judge.max_cost_usd
        self._budget = Budget(iris, math.inf, "IRIS_LLM_JUDGE_MAX_COST_USD_PER_EVAL", each_usd=each)

    def grade(
        self, asked: Sequence[Criteria], subject: Subject, results: Sequence[RuleResult]
    ) -> list[Grade | Skip]:
        """Grade a turn by each of the criteria at once. What goes wrong is a `Skip`."""
        model = self._iris.server.judge.model
        if model is None:
            return [Skip(_NO_MODEL, defeated=True)] * len(asked)
        secrets = secret_texts(results, subject)
        material = Material(subject, subject.output.raw.text, secrets, self._iris.evaluator.maskers)
        started = [self._start(model, criteria, material) for criteria in asked]
        return [grade if isinstance(grade, Grade | Skip) else grade.result() for grade in started]

    def close(self) -> None:
        """End the thread that asks."""
        if loop := self._loop:
            loop.call_soon_threadsafe(loop.stop)

    def _start(
        self, model: str, criteria: Criteria, material: Material
    ) -> Grade | Skip | Future[Grade | Skip]:
        template = templates.TEMPLATES.get(criteria.template) if criteria.template else None
        template = template or templates.rubric_template(material.masked(criteria.rubric or ""))
        try:
            texts = material.texts((*template.reads, "conversation", "tool_calls"), template.needs)
        except MissingTextError as error:
            return Skip(f"the template needs {error.name}, which the trace lacks")
        key = ascii([model, template, texts])
        if grade := self._cache.get(key):
            return grade
        try:
            if self._iris.store.is_writing:  # Paying is a write too, and would wait for itself.
                raise IrisError("the trace changed while it was judged. Judge it again")
            judge, loop = self._started(model)
        except IrisError as error:
            return Skip(str(error), defeated=True)
        question = template.question(texts)
        asking = self._once(key, judge, question, template.pass_at, material)
        return asyncio.run_coroutine_threadsafe(asking, loop)

    def _started(self, model: str) -> tuple[Judge, asyncio.AbstractEventLoop]:
        with self._lock:
            if self._judge is None or self._loop is None:
                sampling = Sampling(model, output_room(model))
                self._judge = Judge.load(self._iris, sampling, self._iris.server.judge.provider)
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_run, args=[self._loop], daemon=True).start()
            return self._judge, self._loop

    async def _once(
        self, key: str, judge: Judge, question: Question, pass_at: float, material: Material
    ) -> Grade | Skip:
        """Equal turns that are judged at the same time share one request."""
        if key not in self._asking:
            if grade := self._cache.get(key):
                return grade
            task = asyncio.create_task(self._ask(key, judge, question, pass_at, material))
            task.add_done_callback(lambda _: self._asking.pop(key))
            self._asking[key] = task
        return await self._asking[key]

    async def _ask(
        self, key: str, judge: Judge, question: Question, pass_at: float, material: Material
    ) -> Grade | Skip:
        try:
            async with self._places:
                answer = (await judge.ask(question, templates.Grade, self._budget)).answer
        except IrisError as error:
            return Skip(f"the judge gave no grade: {error}", defeated=True)
        grade = Grade(answer.score, pass_at, material.masked(answer.rationale))
        self._cache.put(key, grade)
        return grade


def _run(loop: asyncio.AbstractEventLoop) -> None:
    with closing(loop):
        loop.run_forever()
