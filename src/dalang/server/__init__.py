"""Assembles the features and serves the API, the event stream and the page."""

from pydantic import BaseModel

from dalang import assistant, automation, base, code, connect, crew, fleet, people, runs, work
from dalang.core.areas import Area

# Every model's validator is built on its first use, FastAPI's own too: a tenth of the start.
BaseModel.model_config["defer_build"] = True

_OWN = Area(
    __name__,
    features=("", "areas"),
    settings={
        "server": "..core.server_settings",
        "public": "..core.server_settings",
        "page": ".areas.settings",
    },
)
_LAYERS = (base, runs, work, automation, code, connect, crew, assistant, people, fleet)
#: Lowest first.
AREAS: tuple[Area, ...] = (_OWN, *(package.AREA for package in _LAYERS))
