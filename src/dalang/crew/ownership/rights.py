"""Which files one specialist may change. All three layers of the check ask this."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from dalang.core.unit_of_work import UnitOfWork
from dalang.crew.models import OVERVIEW, PERSON, Specialist
from dalang.crew.ownership import store
from dalang.crew.ownership.globs import Owners, compile_glob
from dalang.crew.ownership.models import Approval
from dalang.system.git import printable

REMEDY = (
    "Ask the owner to make the change (send_message), or to let you make it (its approve_change)."
)


@dataclass(frozen=True)
class Rights:
    prefix: str
    owners: Owners
    approvals: Sequence[tuple[re.Pattern[str], str]]

    def owners_against(self, path: str) -> list[str]:
        """Whose the path is, if this specialist may not change it."""
        owners = self.owners.of(path)
        if self.prefix in (OVERVIEW, *owners):
            return []
        approvers = {approver for glob, approver in self.approvals if glob.search(path)}
        return [] if approvers & {OVERVIEW, PERSON, *owners} else owners

    def trespasses(self, paths: Iterable[str]) -> dict[str, list[str]]:
        return {printable(path): owners for path in paths if (owners := self.owners_against(path))}


def rights_of(uow: UnitOfWork, specialist: Specialist, owners: Owners | None = None) -> Rights:
    given = uow.session.scalars(sa.select(Approval).filter_by(task_id=specialist.task_id))
    return Rights(
        specialist.prefix,
        owners or store.current(uow, specialist.project_id),
        # From the top: leave for `README.md` is none for every file of that name.
        [(compile_glob(f"/{each.glob.lstrip('/')}"), each.approver) for each in given],
    )


def name_owners(trespasses: dict[str, list[str]], most: int = 20) -> str:
    named = [f"{path} ({' and '.join(owners)})" for path, owners in trespasses.items()]
    return ", ".join(named[:most]) + (f" and {len(named) - most:,} more" if named[most:] else "")
