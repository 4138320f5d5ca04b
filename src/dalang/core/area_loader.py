"""Loads an optional area into the running app once something calls for it."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from dalang.core.areas import Area, Use, plugins_of
from dalang.core.events import Event
from dalang.core.plugins import Feature, Plugins
from dalang.core.reconcile import RECONCILERS, Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from dalang.core.app import App


class AreaLoader:
    def __init__(self, app: "App", areas: Sequence[Area], more: Sequence[Feature]) -> None:
        self._app, self.all = app, areas
        #: Those that have yet to take their start-up steps, lowest first.
        self.unloaded = list(areas)
        self._turn = asyncio.Lock()
        loading = Reconciler(
            "loading an area",
            lambda uow: [area.name for area in self.switched_on()],
            lambda app, name: self.load(area for area in areas if area.name == name),
            [wake_on(Event, self._called_for)],
        )
        self._more = [*more, Feature(RECONCILERS.add(loading))]

    def plugins_with(self, new: Sequence[Area] = ()) -> Plugins:
        """Always in the order of the areas, whichever came first."""
        absent = [area for area in self.unloaded if area.is_optional and area not in new]
        return plugins_of((area for area in self.all if area not in absent), *self._more)

    def switched_on(self) -> list[Area]:
        """Of those that are not loaded."""
        return self._app.settings.switched_on(self.unloaded)

    async def boot(self) -> None:
        def in_use(uow: UnitOfWork) -> list[Area]:
            return [a for a in self.all if has_rows(uow, *map(Use, a.tables), *a.uses)]

        wanted = [*self.switched_on(), *await self._app.db.read(in_use)]
        await self._load({area.name for area in wanted})

    async def load(self, areas: Iterable[Area]) -> None:
        """With those that they need. A caller that gives up leaves nothing half loaded."""
        if names := {area.name for area in areas if area in self.unloaded}:
            await asyncio.shield(self._app.spawn(self._load(names)))

    async def _load(self, names: set[str]) -> None:
        for area in reversed(self.all):
            if area.name in names:
                names.update(area.needs)
        async with self._turn:
            new = [area for area in self.unloaded if area.name in names]
            if any(area.is_optional for area in new):
                # A query beside a half-imported model would break SQLAlchemy's mappers for good.
                async with self._app.db.paused():
                    self._app.plugins = self.plugins_with(new)
            await self._app.take_startup_steps()
            self.unloaded = [area for area in self.unloaded if area not in new]
            await self._app.reconcilers.adopt(self._app.plugins.get(RECONCILERS))

    def _called_for(self, event: Event) -> str | None:
        for area in self.unloaded:
            if isinstance(event, SettingChanged) and event.key.partition(".")[0] in area.settings:
                return area.name
            for use in area.uses:
                if event.type in use.events and (
                    not use.column or getattr(event, use.column) in use.values
                ):
                    return area.name
        return None


def has_rows(uow: UnitOfWork, *uses: Use) -> bool:
    """In plain SQL, since their models may not be imported."""
    for use in uses:
        where = f"WHERE {use.column} IN ({', '.join('?' * len(use.values))})" if use.column else ""
        query = f"SELECT 1 FROM {use.table} {where} LIMIT 1"
        if uow.session.connection().exec_driver_sql(query, tuple(use.values)).scalar():
            return True
    return False
