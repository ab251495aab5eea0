"""Teach Litestar our models, so that `asked`, `data` and a handler's result are typed by them."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from litestar import Request
from litestar.concurrency import set_asyncio_executor
from litestar.config.app import AppConfig
from litestar.datastructures import MultiDict
from litestar.di import NamedDependency, Provide
from litestar.plugins import InitPlugin
from pydantic import ValidationError

from iris_core.judging.masking import mask_json
from iris_core.model.base import Wire
from iris_core.model.limits import Limits
from iris_core.model.validation import field_errors

from ..services.caller import current_caller
from ..services.decoding import decode_request
from ..services.iris import Iris
from ..services.runtime import WORKERS, Runtime
from .responses import InvalidRequestError

T = TypeVar("T")
Query = NamedDependency[T]
"""`asked: Query[Model]` is the whole query string as one model, which refuses unknown keys."""
TheIris = NamedDependency[Iris]
TheRuntime = NamedDependency[Runtime]


class Binding(InitPlugin):
    """Litestar's own pydantic errors would quote the input, which can hold a secret."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def on_app_init(self, app_config: AppConfig) -> AppConfig:
        runtime = self._runtime

        class BoundedRequest(Request[Any, Any, Any]):
            async def json(self) -> Any:
                return await runtime.work(decode_request, await self.body(), runtime)

        set_asyncio_executor(WORKERS)  # Litestar refuses this in the event loop's thread.
        decoder = (is_model, partial(_validated, runtime.iris.settings.limits))
        app_config.request_class = BoundedRequest
        app_config.type_decoders = [decoder, *(app_config.type_decoders or ())]
        app_config.type_encoders = {**(app_config.type_encoders or {}), Wire: _written}
        return app_config


def providing(**values: object) -> dict[str, Provide]:
    """Return the dependency `asked`, and others that are always the same."""
    providers = {"asked": _query} | {name: _constant(value) for name, value in values.items()}
    return {name: Provide(provide, sync_to_thread=False) for name, provide in providers.items()}


def shown(iris: Iris, reply: T, masked: Callable[[], dict[str, Any]] | None = None) -> T:
    """Return a reply as the caller may see it. `masked` replaces plain masking of its JSON."""
    if current_caller().sees_secrets:
        return reply
    wire = masked() if masked else mask_json(cast(Wire, reply).to_wire(), iris.evaluator.maskers)
    return cast(T, wire)


def is_model(annotation: Any) -> bool:
    """Whether a type is one of our wire models."""
    return isinstance(annotation, type) and issubclass(annotation, Wire)


def _query(request: Request[Any, Any, Any]) -> Any:
    return request.query_params


def _constant(value: object) -> Any:
    def provide() -> Any:
        return value

    return provide


def _written(reply: Wire) -> dict[str, Any]:
    return reply.to_wire()


def _validated(limits: Limits, model: type[Wire], sent: Any) -> Wire:
    if isinstance(sent, MultiDict):  # An empty value is an absent one, as a form sends it.
        sent = {name: value for name, value in sent.multi_items() if value != ""}
    try:
        return model.model_validate(sent, context=limits)
    except ValidationError as error:
        faults = field_errors(error, model)
        details = [fault._asdict() for fault in faults]
        raise InvalidRequestError("; ".join(map(str, faults)), details) from None
