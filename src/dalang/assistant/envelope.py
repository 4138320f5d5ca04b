"""The gateway's routers, whose successes go under `data` when `wrap_data` is set."""

from collections.abc import Callable
from typing import Any

from fastapi.datastructures import DefaultPlaceholder
from fastapi.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from dalang.assistant.settings import AssistantSettings
from dalang.core.routing import Router


class _Enveloped(JSONResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["app"].state.app.settings.of(AssistantSettings).wrap_data:
            self.body = b'{"data":%b}' % bytes(self.body)
            self.headers["Content-Length"] = str(len(self.body))
        await super().__call__(scope, receive, send)


class GatewayRouter(Router):
    """A route that names its own `response_class` is left as it is."""

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if isinstance(options["response_class"], DefaultPlaceholder):
            options["response_class"] = _Enveloped
        options["dependencies"] = [*self.dependencies, *(options["dependencies"] or ())]
        super().add_api_route(path, endpoint, **options)
