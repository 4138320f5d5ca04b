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
from dalang.core.http import PUBLIC_ROUTERS, ROUTERS
from dalang.core.plugins import Plugins
from dalang.server.api import describe_api, routes_of
from dalang.server.features import FEATURES
from tests.support.rehearsal import rehearse

sqlalchemy.orm.configure_mappers()
BUILT = [route.built for route in routes_of(Plugins(FEATURES), ROUTERS, PUBLIC_ROUTERS)]
describe_api(Plugins(FEATURES))


def _build(model: type[pydantic.BaseModel]) -> None:
    for kind in model.__subclasses__():
        kind.model_rebuild(raise_errors=False)
        _build(kind)


_build(pydantic.BaseModel)
rehearse()
gc.collect()
gc.freeze()
gc.enable()
