from sqlalchemy import exists, select

from dalang.assistant.models import Assistant
from dalang.automation.cron.models import CronJob
from dalang.automation.lead.models import OptIn
from dalang.code.changelog.models import Entry
from dalang.code.ide.models import Operation
from dalang.core.actors import Actor
from dalang.core.tables import Base
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Output
from dalang.crew.models import Specialist
from dalang.fleet.hosts.models import Host
from dalang.fleet.machines.models import Membership
from dalang.people.portal.models import Grant
from dalang.people.team.models import Card
from dalang.people.tickets.models import Desk
from dalang.runs.grids.models import GridSet
from dalang.server.areas.settings import Area, PageSettings
from dalang.work.scheduler.models import Autopilot
from dalang.work.usage.models import Budget

#: An area is in use once one of its tables has a row, so what the CLI set up is never hidden.
_TABLES: dict[Area, tuple[type[Base], ...]] = {
    Area.AUTOMATION: (Autopilot, CronJob, OptIn, Budget),
    Area.CODE: (Operation, Entry),
    Area.GRIDS: (GridSet,),
    Area.CREW: (Specialist,),
    Area.PEOPLE: (Card, Desk, Grant),
    Area.ASSISTANTS: (Assistant,),
    Area.MACHINES: (Membership, Host),
}


class AreaOut(Output):
    name: Area
    turned_on: bool
    """By the setting `page.areas`."""
    in_use: bool


def list_areas(uow: UnitOfWork, actor: Actor) -> list[AreaOut]:
    actor.require_admin()
    turned_on = uow.settings.of(PageSettings).areas

    def has_rows(table: type[Base]) -> bool:
        return bool(uow.session.scalar(select(exists().select_from(table))))

    return [
        AreaOut(name=area, turned_on=area in turned_on, in_use=any(map(has_rows, _TABLES[area])))
        for area in Area
    ]
