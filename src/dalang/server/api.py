"""Assemble the HTTP application from what the features contribute."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from dalang import __version__
from dalang.core.app import App
from dalang.core.http import ROUTERS
from dalang.core.plugins import Plugins
from dalang.core.routing import LazyRoute
from dalang.server.errors import handle_errors
from dalang.server.guard import Guard
from dalang.server.page import page


@cache
def describe_api(plugins: Plugins) -> dict[str, Any]:
    """The OpenAPI schema."""
    routes = (route for router in plugins.get(ROUTERS) for route in router.routes)
    documented = [route.documented() for route in routes if isinstance(route, LazyRoute)]
    return get_openapi(title="Dalang", version=__version__, routes=documented)


def build_api(app: App, owner_token: str) -> FastAPI:
    # No documentation pages: both of FastAPI's load scripts from other sites.
    api = FastAPI(openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    api.openapi = lambda: describe_api(app.plugins)  # type: ignore[method-assign]
    api.state.app = app
    api.router.routes += [route for router in app.plugins.get(ROUTERS) for route in router.routes]
    api.router.default = page(api.router.not_found)
    api.add_middleware(Guard, dalang=app, owner_token=owner_token)
    handle_errors(api)
    return api
