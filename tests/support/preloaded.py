"""What every forked server inherits ready-made."""
# ruff: noqa: F401, E402

import gc

gc.disable()

import genai_prices
import pydantic
import sqlalchemy.orm

import dalang.base.markdown.rendering
import dalang.cli.commands.server
import dalang.connect.github.client
import dalang.fleet.machines.connection
import dalang.server.serve
from dalang.core.areas import plugins_of
from dalang.core.routing import routes_of
from dalang.server import AREAS
from dalang.server.api import describe_api
from tests.support.rehearsal import rehearse

# Imported, but not loaded: each server does that when it has cause to.
PLUGINS = plugins_of(AREAS)
sqlalchemy.orm.configure_mappers()
BUILT = [route.built for route in routes_of(PLUGINS)]
describe_api(PLUGINS)


def _build(model: type[pydantic.BaseModel]) -> None:
    for kind in model.__subclasses__():
        kind.model_rebuild(raise_errors=False)
        _build(kind)


_build(pydantic.BaseModel)
rehearse()
gc.collect()
gc.freeze()
gc.enable()
