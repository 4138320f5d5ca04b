"""Assemble the HTTP application from what the features contribute."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from starlette.routing import BaseRoute

from dalang import __version__
from dalang.core.app import App
from dalang.core.http import PUBLIC_PAGES, PUBLIC_ROUTERS, ROUTERS
from dalang.core.plugins import Plugins, Point
from dalang.core.routing import LazyRoute, Router
from dalang.server.errors import handle_errors
from dalang.server.guard import Guard
from dalang.server.page import page, public_pages
from dalang.server.public import PublicCors, PublicGuard


def _routes(plugins: Plugins, *points: Point[Router]) -> list[BaseRoute]:
    return [route for point in points for router in plugins.get(point) for route in router.routes]


@cache
def describe_api(plugins: Plugins) -> dict[str, Any]:
    """The OpenAPI schema."""
    routes = _routes(plugins, ROUTERS, PUBLIC_ROUTERS)
    documented = [route.documented() for route in routes if isinstance(route, LazyRoute)]
    return get_openapi(title="Dalang", version=__version__, routes=documented)


def build_api(app: App, owner_token: str) -> FastAPI:
    # No documentation pages: both of FastAPI's load scripts from other sites.
    api = FastAPI(openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    api.openapi = lambda: describe_api(app.plugins)  # type: ignore[method-assign]
    api.state.app, api.state.is_public = app, False
    api.router.routes += _routes(app.plugins, ROUTERS, PUBLIC_ROUTERS)
    api.router.default = page(app.plugins.get(PUBLIC_PAGES), api.router.not_found)
    api.add_middleware(Guard, dalang=app, owner_token=owner_token)
    handle_errors(api)
    return api


def build_public_api(app: App, owner_token: str) -> FastAPI:
    """An application of its own, so that no control route is there to be reached."""
    api = FastAPI(openapi_url=None)
    api.state.app, api.state.is_public = app, True
    api.router.routes += _routes(app.plugins, PUBLIC_ROUTERS)
    api.router.default = public_pages(app.plugins.get(PUBLIC_PAGES), api.router.not_found)
    api.add_middleware(PublicGuard, dalang=app, owner_token=owner_token)
    api.add_middleware(PublicCors, dalang=app)
    handle_errors(api)
    return api
