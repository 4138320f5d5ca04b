"""Who is calling, and what they may do. Services check this, so every client behaves alike."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal, Self

from dalang.core.errors import Forbidden

_OWN_BUSINESS = "A run's token reaches only that run's own business."


class Capability(StrEnum):
    """What a token may be given. Each is its name, then what it allows."""

    description: str

    def __new__(cls, name: str, description: str = "") -> Self:
        member = str.__new__(cls, name)
        member._value_, member.description = name, description
        return member

    PROJECTS_READ = "projects:read", "See projects, their settings and their prompts."
    PROJECTS_WRITE = "projects:write", "Add, change and remove projects."
    TASKS_READ = "tasks:read", "See tasks, diffs, snapshots, landings and notifications."
    TASKS_WRITE = "tasks:write", "Add, edit, comment on, fork and restore tasks."
    RUNS_READ = "runs:read", "See runs, terminals, questions and usage."
    RUNS_WRITE = "runs:write", "Approve tasks; message, answer, pause and stop runs."
    DOCS_READ = "docs:read", "Read a project's documents and its changelog."
    DOCS_WRITE = "docs:write", "Choose the documents' index; add and delete changelog entries."
    AGENTS_READ = "agents:read", "See agents, models, methods and subagents."
    AGENTS_WRITE = "agents:write", "Change default models, subagents and orchestrations."
    LEAD_READ = "lead:read", "See the lead's state and decisions."
    LEAD_WRITE = "lead:write", "Switch the lead for a project, and overrule it."
    LEAD_ASK = "lead:ask", "Ask the lead, which reads the repository to answer."
    IDE_READ = "ide:read", "Read any file, commit, branch and worktree of a project."
    CREW_READ = "crew:read", "See crews, their documents, mail, claims and issues."
    CREW_WRITE = "crew:write", "Change crews, their mail, claims and issues."
    TEAM_READ = "team:read", "See the team board's cards and members."
    TEAM_WRITE = "team:write", "Change cards and members, and make a task of a card."
    TICKETS_READ = "tickets:read", "See tickets, with their senders and files."
    TICKETS_WRITE = "tickets:write", "Accept, reject, answer and delete tickets."
    HOSTS_READ = "hosts:read", "See hosts, their health, audits and hardenings."
    HOSTS_WRITE = "hosts:write", "Add, change, check, audit and remove hosts."
    SETTINGS_READ = "settings:read", "See the settings, without their secrets."
    SETTINGS_WRITE = "settings:write", "Change budgets, and the settings that guard nothing."
    METRICS_READ = "metrics:read", "Scrape the metrics."
    RUNS_SPAWN = "runs:spawn", "Start runs, type in terminals, and set any command that will run."
    TASKS_LIFECYCLE = "tasks:lifecycle", "Mark tasks done, move them back, cancel and delete them."
    GIT_OPERATE = "git:operate", "Land, revert, rewind, clean up, and run git operations."
    HOSTS_EXECUTE = "hosts:execute", "Trust and harden hosts, and run commands on them."

    @property
    def is_danger(self) -> bool:
        """No other capability implies one of these."""
        return self in (
            Capability.RUNS_SPAWN,
            Capability.TASKS_LIFECYCLE,
            Capability.GIT_OPERATE,
            Capability.HOSTS_EXECUTE,
        )


@dataclass
class Credential:
    """What one request came with. Whatever is recorded by its actor is in the audit log."""

    #: For a person to read, such as "token 7m2qk9xw4d (ci)".
    label: str
    token_id: str | None = None
    expires_at: datetime | None = None
    #: Of a token, the admins that it ends with. What is made with it ends with them too.
    makers: dict[str, str] = field(default_factory=dict)
    #: Likewise the tokens that it ends with, by id. An API token is the first of its own.
    made_with: dict[str, str] = field(default_factory=dict)
    #: Whether the request has left an event yet.
    is_on_record: bool = False


@dataclass(frozen=True)
class Actor:
    kind: Literal["owner", "user", "token", "run", "agent", "machine", "system", "stranger"]
    id: str
    name: str
    capabilities: frozenset[Capability] = frozenset()
    #: An admin's own login, as opposed to a token that was handed to a program.
    is_admin: bool = False
    #: Of a user.
    role: Literal["admin", "client", "user"] | None = None
    credential: Credential | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.kind if self.id == self.kind else f"{self.kind}:{self.name}"

    def can(self, capability: Capability) -> bool:
        return self.is_admin or capability in self.capabilities

    def require(self, *capabilities: Capability) -> None:
        for capability in capabilities:
            if self.can(capability):
                continue
            if self.kind == "run":
                raise Forbidden(_OWN_BUSINESS)
            if self.kind == "machine":
                raise Forbidden(
                    f"The grant to {self.name} lacks {capability}. On the machine that gave it, "
                    f"add --can {capability} to `dalang relay grant {self.name}`."
                )
            raise Forbidden(
                f"This needs the capability {capability}. Make a token that has it with "
                f"`dalang token add NAME --can {capability}`."
            )

    def require_any_token(self) -> None:
        """An admin, or a token with any capability: not a run, a client or an end user."""
        if self.kind == "run":
            raise Forbidden(_OWN_BUSINESS)
        if not (self.is_admin or self.capabilities):
            raise Forbidden("This needs an admin's login, or a token with any capability.")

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
