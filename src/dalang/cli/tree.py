"""The tree of commands. Each one is imported only when it runs, so that starting is fast."""

import sys
from importlib import import_module
from typing import Any

import click

from dalang import __version__
from dalang.cli.output import printable
from dalang.core.errors import DalangError

#: The sections of `--help-all`: each command's name, and the module in `commands/` that defines it.
SECTIONS = {
    "Start here": {"do": "work.do", "demo": "demo", "open": "server", "doctor": "doctor"},
    "Work": {
        "inbox": "work.inbox",
        "top": "work.inbox",
        "project": "base.project",
        "task": "work.task",
        "adopt": "work.adopt",
        "run": "runs.run",
        "question": "runs.question",
        "landing": "work.landing",
        "radar": "work.radar",
        "pr": "connect.pulls",
        "notification": "base.notification",
        "checkpoint": "work.checkpoint",
    },
    "How agents work": {
        "model": "runs.model",
        "method": "runs.model",
        "prompt": "base.prompt",
        "subagent": "work.subagent",
        "orchestration": "work.orchestration",
    },
    "Automation": {
        "autopilot": "work.autopilot",
        "cron": "automation.cron",
        "lead": "automation.lead",
        "attempt": "automation.attempt",
        "review": "work.review",
        "usage": "work.usage",
        "budget": "work.usage",
    },
    "The crew": {"crew": "crew.crew"},
    "Docs and jobs": {
        "docs": "work.docs",
        "job": "code.job",
        "prd": "code.prd",
        "audit": "code.audit",
    },
    "The code": {
        "code": "code.code",
        "git": "code.git",
        "branch": "code.branch",
        "worktree": "code.worktree",
        "changelog": "code.changelog",
    },
    "The team": {
        "card": "people.team",
        "member": "people.team",
        "ticket": "people.tickets",
        "desk": "people.tickets",
    },
    "Several machines": {
        "hub": "fleet.machines",
        "machine": "fleet.machines",
        "relay": "fleet.relay",
    },
    "Your servers": {"host": "fleet.host"},
    "For end users": {
        "assistant": "assistant.assistant",
        "jobseeker": "assistant.jobseeker",
        "portal": "people.portal",
    },
    "The server": {
        "serve": "server",
        "status": "server",
        "stop": "server",
        "update": "runs.update",
        "user": "base.accounts",
        "session": "base.accounts",
        "token": "base.accounts",
        "audit-log": "work.audit_log",
        "mcp": "mcp",
        "github": "connect.pulls",
        "webhook": "connect.webhook",
        "telegram": "connect.telegram",
        "sandbox": "base.sandbox",
        "storage": "work.storage",
        "backup": "runs.backup",
        "restore": "runs.backup",
        "service": "service",
        "completion": "completion",
    },
    "For agents, inside a run": {"ask": "runs.in_run", "phase": "runs.in_run"},
}
#: The sections of `--help`.
EVERYDAY = {
    "Start here": ("do", "demo", "open", "doctor"),
    "Work": ("inbox", "top", "project", "task", "run", "landing", "review", "autopilot", "usage"),
    "The server": ("serve", "status", "stop"),
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class Dalang(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        defined = vars(import_module(f"dalang.cli.commands.{_MODULES[cmd_name]}")).values()
        return next(c for c in defined if isinstance(c, click.Command) and c.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:  # Click suggests only among loaded commands
            raise click.NoSuchCommand(error.command_name, possibilities=_MODULES, ctx=ctx) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shows_all = ctx.meta.get("help_all")
        for title, names in (SECTIONS if shows_all else EVERYDAY).items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:12}", c.get_short_help_str(80)) for c in commands])
        if not shows_all:
            formatter.write(f"\n`dalang --help-all` lists all {len(_MODULES)} commands.\n")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DalangError as error:
            raise click.ClickException(printable(error.message)) from error
        except click.UsageError as error:
            if error.message.startswith("Got unexpected extra argument"):
                hint = "A text of several words goes in quotes."
                raise click.UsageError(f"{error.message}. {hint}", error.ctx) from None
            raise
        except BrokenPipeError:
            raise  # Click ends quietly, as `dalang run log ID | head` should
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise click.ClickException(printable(f"{error.strerror or error}{where}")) from error
        except KeyboardInterrupt:
            click.echo(err=True)
            sys.exit(130)


def _help_all(ctx: click.Context, _option: click.Parameter, is_asked: bool) -> None:
    if is_asked and not ctx.resilient_parsing:
        ctx.meta["help_all"] = True
        click.echo(ctx.get_help())
        ctx.exit()


@click.group(
    cls=Dalang, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="dalang", message="%(prog)s %(version)s")
@click.option("--help-all", is_flag=True, expose_value=False, callback=_help_all, hidden=True)
def dalang() -> None:
    """Hand tasks to coding agents, answer their questions, and land what passes your tests."""
