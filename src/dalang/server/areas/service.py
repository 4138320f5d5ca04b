from pydantic import Field

from dalang.core.area_loader import has_rows
from dalang.core.areas import Use
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Output
from dalang.server.areas.settings import Area, PageSettings

#: An area is in use once one of its tables has a row, so what the CLI set up is never hidden.
_TABLES = {
    Area.AUTOMATION: ("autopilots", "cron_jobs", "lead_projects", "budgets"),
    Area.CODE: ("git_operations", "changelog_entries"),
    Area.GRIDS: ("grid_sets",),
    Area.CREW: ("specialists",),
    Area.PEOPLE: ("cards", "desks", "portal_grants"),
    Area.ASSISTANTS: ("assistants",),
    Area.MACHINES: ("memberships", "hosts"),
}


class AreaOut(Output):
    name: Area
    turned_on: bool = Field(description="By the setting `page.areas`.")
    in_use: bool


def list_areas(uow: UnitOfWork) -> list[AreaOut]:
    turned_on = uow.settings.of(PageSettings).areas
    return [
        AreaOut(name=area, turned_on=area in turned_on, in_use=has_rows(uow, *map(Use, tables)))
        for area, tables in _TABLES.items()
    ]
