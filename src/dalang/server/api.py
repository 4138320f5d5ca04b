"""Assemble the HTTP application from what the features contribute."""

import json
import re
from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from starlette.routing import compile_path

from dalang import __version__
from dalang.base.accounts.tokens import describe_capabilities
from dalang.core.app import App
from dalang.core.http import OwnApi
from dalang.core.plugins import Plugins
from dalang.core.routing import LazyRoute, routes_of
from dalang.server.errors import handle_errors
from dalang.server.guard import Guard
from dalang.server.idempotency import Idempotency
from dalang.server.page import page, public_pages
from dalang.server.private_paths import PrivatePaths
from dalang.server.public import PublicCors, PublicGuard
from dalang.server.request_log import Watching

_AREA_IN_NAME = re.compile(r"\bdalang__(\w+?)__")


def _without_area(start: re.Match[str]) -> str:
    """Models that share a name are published under their feature's, wherever its folder is."""
    return "dalang__features__" + ("crew__" if start[1] == "crew" else "")


def describe_api(plugins: Plugins) -> dict[str, Any]:
    """The OpenAPI schema, with who may call what. It has no place of its own for WebSockets."""
    return _describe(*routes_of(plugins))


@cache
def _describe(*routes: LazyRoute) -> dict[str, Any]:
    documented = [route.documented() for route in routes if not route.is_socket]
    text = json.dumps(get_openapi(title="Dalang", version=__version__, routes=documented))
    schema: dict[str, Any] = json.loads(_AREA_IN_NAME.sub(_without_area, text))
    schema["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    schema["x-capabilities"] = [each.model_dump(mode="json") for each in describe_capabilities()]
    sockets: dict[str, dict[str, Any]] = schema.setdefault("x-websockets", {})
    for route in routes:
        path = compile_path(route.path)[1]
        if route.is_socket:
            entry = sockets[path] = {"operationId": route.operation}
        else:
            entry = schema["paths"][path][route.method.lower()]
        published = route.access.published(route.method)
        entry["x-access"] = published
        entry["security"] = [] if route.access.is_open else [{"bearer": published["capabilities"]}]
    return schema


def build_api(app: App, owner_token: str) -> FastAPI:
    # No documentation pages: both of FastAPI's load scripts from other sites.
    api = FastAPI(openapi_url=None)
    api.openapi = lambda: describe_api(app.plugins)  # type: ignore[method-assign]
    api.state.app, api.state.is_public = app, False
    api.router.default = page(app, api.router.not_found)
    api.add_middleware(Idempotency, dalang=app)
    api.add_middleware(Guard, dalang=app, owner_token=owner_token)
    api.add_middleware(Watching, dalang=app)
    api.add_middleware(PrivatePaths)
    handle_errors(api)
    app.resource(OwnApi).call = api
    return api


def build_public_api(app: App, owner_token: str) -> FastAPI:
    """An application of its own, so that no control route is there to be reached."""
    api = FastAPI(openapi_url=None)
    api.state.app, api.state.is_public = app, True
    api.router.default = public_pages(app, api.router.not_found)
    api.add_middleware(Idempotency, dalang=app)
    api.add_middleware(PublicGuard, dalang=app, owner_token=owner_token)
    api.add_middleware(PublicCors, dalang=app)
    api.add_middleware(Watching, dalang=app)
    api.add_middleware(PrivatePaths)
    handle_errors(api)
    return api
