"""Who is calling, and what they may do. Services check this, so every client behaves alike."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from dalang.core.errors import Forbidden


class Capability(StrEnum):
    PROJECTS_READ = "projects:read"
    PROJECTS_WRITE = "projects:write"
    TASKS_READ = "tasks:read"
    TASKS_WRITE = "tasks:write"
    RUNS_READ = "runs:read"
    RUNS_WRITE = "runs:write"
    SETTINGS_READ = "settings:read"
    SETTINGS_WRITE = "settings:write"
    LEAD_ASK = "lead:ask"
    # The dangerous ones: no write capability implies them.
    RUNS_SPAWN = "runs:spawn"
    TASKS_LIFECYCLE = "tasks:lifecycle"
    GIT_OPERATE = "git:operate"


@dataclass(frozen=True)
class Actor:
    kind: Literal["owner", "user", "token", "run", "agent", "system"]
    id: str
    name: str
    capabilities: frozenset[Capability] = frozenset()
    #: An admin's own login, as opposed to a token that was handed to a program.
    is_admin: bool = False

    def __str__(self) -> str:
        return self.kind if self.id == self.kind else f"{self.kind}:{self.name}"

    def can(self, capability: Capability) -> bool:
        return self.is_admin or capability in self.capabilities

    def require(self, *capabilities: Capability) -> None:
        for capability in capabilities:
            if self.can(capability):
                continue
            if self.kind == "run":
                raise Forbidden("A run's token reaches only that run's own business.")
            raise Forbidden(
                f"This needs the capability {capability}. Make a token that has it with "
                f"`dalang token add NAME --can {capability}`."
            )

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Forbidden("Only an admin's login may do this.")

    def require_run(self) -> str:
        """The calling run's id."""
        if self.kind != "run":
            raise Forbidden("This works only inside a run, with that run's token.")
        return self.id


OWNER = Actor("owner", "owner", "owner", is_admin=True)
SYSTEM = Actor("system", "system", "Dalang", is_admin=True)
