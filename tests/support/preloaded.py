"""What every forked server inherits ready-made."""
# ruff: noqa: F401

import gc

import genai_prices
import pydantic
import sqlalchemy.orm

import dalang.cli.commands.server
import dalang.features.github.client
import dalang.server.serve
from dalang.core.http import ROUTERS
from dalang.core.plugins import Plugins
from dalang.core.routing import LazyRoute
from dalang.server.features import FEATURES
from tests.support.rehearsal import rehearse

sqlalchemy.orm.configure_mappers()
BUILT = [
    route.built
    for router in Plugins(FEATURES).get(ROUTERS)
    for route in router.routes
    if isinstance(route, LazyRoute)
]


def _build(model: type[pydantic.BaseModel]) -> None:
    for kind in model.__subclasses__():
        kind.model_rebuild(raise_errors=False)
        _build(kind)


_build(pydantic.BaseModel)
rehearse()
gc.collect()
gc.freeze()
