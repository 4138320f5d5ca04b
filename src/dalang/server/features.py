"""Every feature, lowest first. Adding one is a folder and a line here."""

from importlib import import_module

from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.server_settings import PublicSettings, ServerSettings
from dalang.core.settings import SETTINGS
from dalang.server import agent_routes, event_routes, status_routes

_NAMES = (
    "base.accounts",
    "base.notifications",
    "base.projects",
    "base.prompts",
    "base.markdown",
    "base.sandbox",
    "runs.worktrees",
    "runs.runs",
    "runs.messages",
    "runs.questions",
    "runs.methods",
    "work.inspection",
    "work.tasks",
    "work.landing",
    "work.snapshots",
    "work.checkpoints",
    "work.scheduler",
    "work.stalls",
    "work.goals",
    "runs.recovery",
    "work.radar",
    "automation.lead",
    "work.repairs",
    "connect.github",
    "connect.pulls",
    "work.usage",
    "automation.attempts",
    "work.subagents",
    "automation.cron",
    "work.inbox",
    "automation.summary",
    "automation.imports",
    "crew",
    "work.storage",
    "runs.terminal",
    "work.review",
    "code.ide",
    "code.changelog",
    "runs.grids",
    "work.previews",
    "work.images",
    "runs.push",
    "connect.webhooks",
    "connect.telegram",
    "work.docs",
    "code.jobs",
    "people.team",
    "assistant",
    "assistant.jobseeker",
    "people.tickets",
    "fleet.machines",
    "fleet.relay",
    "fleet.hosts",
    "people.portal",
    "runs.updates",
    "work.audit_log",
    "connect.metrics",
    "server.areas",
)

_SERVER = Feature(
    SETTINGS.add(ServerSettings, PublicSettings),
    ROUTERS.add(status_routes.router, event_routes.router, agent_routes.router),
)

FEATURES: tuple[Feature, ...] = (
    _SERVER,
    *(import_module(f"dalang.{name}.feature").FEATURE for name in _NAMES),
)
