"""The instance itself: its health, its whereabouts, its settings, and stopping it."""

import os
from typing import Any

from fastapi.responses import JSONResponse
from pydantic import Field, JsonValue

from dalang import __version__
from dalang.core.access import ADMIN, ANY_TOKEN, PUBLIC, allow, by_method
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Forbidden, NotFound
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.core.settings import Change, Origin, Section, SettingChanged, sections_of
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Input, Output
from dalang.server.own_schema import OwnSchema

router = Router(
    tags=["server"], access=by_method(Capability.SETTINGS_READ, Capability.SETTINGS_WRITE)
)


class Health(Output):
    status: str = "ok"
    version: str = __version__


class Status(Output):
    version: str = __version__
    url: str
    public_url: str | None = Field(description="The public origin, if it is served.")
    pid: int
    home: str
    tmux_socket: str
    last_event_id: int
    config_problem: str | None
    optional_areas: list[str] = Field(
        description="Those that are loaded. Any other is not in use, and its first request loads "
        "it."
    )


class Setting(Output):
    key: str
    description: str
    value: Any
    default: Any
    origin: Origin
    variable: str
    login_only: bool = Field(description="No agent token can change it.")


class SettingChange(Input):
    value: JsonValue = Field(description="Null removes the stored value.")


class SettingChanges(Input):
    values: dict[str, JsonValue] = Field(description="By key. Null removes the stored value.")


@router.get("/health")
@allow(PUBLIC)
async def get_health() -> Health:
    return Health()


@router.get("/openapi.json", response_model=dict[str, Any])
@allow(ANY_TOKEN)
async def get_api_schema(schema: OwnSchema) -> JSONResponse:
    """This document. `x-access` says who may call each operation."""
    return JSONResponse(schema)


@router.get("/status")
@allow(ANY_TOKEN)
async def get_status(app: CurrentApp) -> Status:
    problem = app.settings.problem()
    return Status(
        url=app.url,
        public_url=app.public_url or None,
        pid=os.getpid(),
        home=str(app.home.root),
        tmux_socket=str(app.home.tmux_socket),
        last_event_id=app.events.last_id,
        config_problem=problem.message if problem else None,
        optional_areas=[
            a.name for a in app.areas.all if a.is_optional and a not in app.areas.unloaded
        ],
    )


@router.post("/shutdown", status_code=202)
@allow(ADMIN)
async def shut_down(app: CurrentApp) -> Health:
    """Stop the server. Runs go on."""
    app.stopping.set()
    return Health(status="stopping")


@router.get("/settings")
async def list_settings(app: CurrentApp) -> list[Setting]:
    sections = sections_of(*app.areas.all)
    return [_setting(app, section, name) for section in sections for name in section.model_fields]


@router.put("/settings/{key}")
async def put_setting(
    key: str, change: SettingChange, app: CurrentApp, actor: CurrentActor
) -> Setting:
    (changed,) = await _change(app, actor, {key: change.value})
    return changed


@router.patch("/settings")
async def change_settings(
    changes: SettingChanges, app: CurrentApp, actor: CurrentActor
) -> list[Setting]:
    """Change several at once. If one is refused, none is changed."""
    return await _change(app, actor, changes.values)


async def _change(app: App, actor: Actor, values: dict[str, JsonValue]) -> list[Setting]:
    changes = [Change(*_changeable(app, actor, key), value) for key, value in values.items()]
    app.settings.store_all(changes)

    def record(uow: UnitOfWork) -> None:
        for key in values:
            uow.record(SettingChanged(key=key), actor)

    await app.db.write(record)
    return [_setting(app, change.section, change.key) for change in changes]


def _changeable(app: App, actor: Actor, key: str) -> tuple[type[Section], str]:
    table, _, name = key.partition(".")
    for section in sections_of(*app.areas.all):
        if section.table == table and name in section.model_fields:
            if section.is_login_only(name) and not actor.is_admin:
                raise Forbidden(f"Only an admin's login may change {key}.")
            return section, name
    raise NotFound(f"There is no setting {key[:100]!r}.")


def _setting(app: App, section: type[Section], name: str) -> Setting:
    field = section.model_fields[name]
    value = getattr(app.settings.of(section), name)
    return Setting(
        key=f"{section.table}.{name}",
        description=field.description or "",
        value="********" if value and not field.repr else value,
        default=field.get_default(call_default_factory=True),
        origin=app.settings.origin(section, name),
        variable=section.variable(name),
        login_only=section.is_login_only(name),
    )
