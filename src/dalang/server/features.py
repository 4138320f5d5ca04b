"""Every feature, lowest first. Adding one is a folder and a line here."""

from importlib import import_module

from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.server_settings import PublicSettings, ServerSettings
from dalang.core.settings import SETTINGS
from dalang.server import agent_routes, event_routes, status_routes

_NAMES = (
    "accounts",
    "notifications",
    "projects",
    "prompts",
    "markdown",
    "sandbox",
    "worktrees",
    "runs",
    "messages",
    "questions",
    "methods",
    "inspection",
    "tasks",
    "landing",
    "snapshots",
    "checkpoints",
    "scheduler",
    "stalls",
    "goals",
    "recovery",
    "radar",
    "lead",
    "repairs",
    "github",
    "pulls",
    "usage",
    "attempts",
    "subagents",
    "cron",
    "summary",
    "imports",
    "crew",
    "storage",
    "terminal",
    "review",
    "ide",
    "changelog",
    "grids",
    "previews",
    "images",
    "push",
    "webhooks",
    "telegram",
    "docs",
    "jobs",
    "team",
    "assistant",
    "jobseeker",
    "tickets",
    "machines",
    "relay",
    "hosts",
    "portal",
    "updates",
    "audit_log",
    "metrics",
    "areas",
)

_SERVER = Feature(
    SETTINGS.add(ServerSettings, PublicSettings),
    ROUTERS.add(status_routes.router, event_routes.router, agent_routes.router),
)

FEATURES: tuple[Feature, ...] = (
    _SERVER,
    *(import_module(f"dalang.features.{name}.feature").FEATURE for name in _NAMES),
)
