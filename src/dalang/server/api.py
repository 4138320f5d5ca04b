"""Assemble the HTTP application from what the features contribute."""

from fastapi import FastAPI

from dalang import __version__
from dalang.core.app import App
from dalang.core.http import ROUTERS
from dalang.core.plugins import Plugins
from dalang.server.errors import ErrorBody, handle_errors
from dalang.server.guard import Guard
from dalang.server.page import page


def describe_api(plugins: Plugins) -> FastAPI:
    """The routes alone, which is all that the OpenAPI schema needs."""
    api = FastAPI(
        title="Dalang",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # both documentation pages load scripts from other sites
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": ErrorBody}, "5XX": {"model": ErrorBody}},
    )
    for router in plugins.get(ROUTERS):
        api.include_router(router, prefix="/api")
    return api


def build_api(app: App, owner_token: str) -> FastAPI:
    api = describe_api(app.plugins)
    api.state.app = app
    api.router.default = page(api.router.not_found)
    api.add_middleware(Guard, dalang=app, owner_token=owner_token)
    handle_errors(api)
    return api
