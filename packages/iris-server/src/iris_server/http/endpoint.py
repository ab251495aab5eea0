"""One route of the API, declared once for the router, the OpenAPI document and the docs."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from inspect import isawaitable
from typing import Any, Literal, TypeVar
from urllib.parse import unquote

import anyio.to_thread
from litestar import Request, Response
from litestar.handlers import HTTPRouteHandler
from pydantic import BaseModel, ValidationError

from iris_core.model.base import Wire
from iris_core.model.validation import field_errors

from ..services.decoding import decode_request
from ..services.iris import Iris
from ..services.runtime import Runtime
from ..shapes import Schema
from .responses import InvalidRequestError, json_response

M = TypeVar("M", bound=BaseModel)
Answer = Wire | dict[str, Any] | Response[bytes]


@dataclass(frozen=True)
class Call:
    """A request, as a worker thread sees it. `id` is the part of the path in braces."""

    runtime: Runtime
    id: str
    parameters: Mapping[str, str]
    headers: Mapping[str, str]
    content: bytes

    @property
    def iris(self) -> Iris:
        """What the services take."""
        return self.runtime.iris

    def query(self, model: type[M]) -> M:
        """Validate the query. An empty value is an absent one, as a form sends it."""
        return self._validated(model, {k: v for k, v in self.parameters.items() if v != ""})

    def body(self, model: type[M]) -> M:
        """Validate the body."""
        return self._validated(model, self.decoded(self.content))

    def decoded(self, content: bytes) -> Any:
        """Decode JSON whose size was checked on its way in."""
        return decode_request(content, self.runtime)

    def _validated(self, model: type[M], sent: Any) -> M:
        try:
            return model.model_validate(sent, context=self.iris.settings.limits)
        except ValidationError as error:
            faults = field_errors(error, model)
            details = [fault._asdict() for fault in faults]
            raise InvalidRequestError("; ".join(map(str, faults)), details) from None


@dataclass(frozen=True)
class Endpoint:
    """A route. `run` is called in a worker thread, and its docstring is the route's summary.

    If it returns an awaitable, as slow network calls should, the event loop awaits that.
    A path may end in one `{name}`. `refusals` adds to the statuses that every route can give.
    """

    method: Literal["GET", "POST", "PATCH", "DELETE"]
    path: str
    run: Callable[[Call], Answer | Awaitable[Answer]]
    answer: Schema | None
    status: int = 200
    query: type[BaseModel] | None = None
    body: type[BaseModel] | None = None
    takes_batch: bool = False
    refusals: Mapping[int, str] = field(default_factory=dict)
    is_probe: bool = False

    @property
    def summary(self) -> str:
        """What the route does."""
        return " ".join((self.run.__doc__ or "").split())

    @property
    def id_name(self) -> str | None:
        """The name in braces, if the path has one."""
        match = re.search(r"\{(\w+)\}$", self.path)
        return match[1] if match else None

    def handler(self, runtime: Runtime) -> HTTPRouteHandler:
        """Return the Litestar handler."""
        # A probe has threads of its own, so that it answers while every worker is busy.
        in_thread: Callable[..., Any] = anyio.to_thread.run_sync if self.is_probe else runtime.work

        async def handle(request: Request[Any, Any, Any]) -> Response[bytes]:
            content = await request.body()
            query = dict(request.query_params.multi_items())
            call = Call(runtime, self._id(request), query, request.headers, content)
            outcome = await in_thread(self._answer, call)
            response: Response[bytes] = (
                self._encoded(await outcome) if isawaitable(outcome) else outcome
            )
            return response

        # Run ids and case keys may hold slashes.
        path = self.path.replace("}", ":path}")
        opt = {"probe": self.is_probe}
        return HTTPRouteHandler(path, http_method=self.method, status_code=200, opt=opt)(handle)

    def _id(self, request: Request[Any, Any, Any]) -> str:
        # Litestar's own copy has its slashes normalised.
        path = unquote(request.scope["raw_path"].partition(b"?")[0])
        return path.partition(self.path.partition("{")[0])[2]

    def _answer(self, call: Call) -> Response[bytes] | Awaitable[Answer]:
        answer = self.run(call)
        return answer if isawaitable(answer) else self._encoded(answer)

    def _encoded(self, answer: Answer) -> Response[bytes]:
        if isinstance(answer, Response):
            return answer
        return json_response(answer.to_wire() if isinstance(answer, Wire) else answer, self.status)
