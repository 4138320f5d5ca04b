"""`dalang orchestration`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.options import agent_option, json_option
from dalang.cli.output import Json, report


@click.group()
def orchestration() -> None:
    """Hand each phase of a flow to a subagent with its own model."""


@orchestration.command("list")
@agent_option
@json_option
def list_flows(agent: str | None) -> None:
    """Show which flows an agent orchestrates."""
    rows = Client().get("/orchestrations", agent=agent)
    output.listing(
        rows,
        {
            "flow": "flow",
            "agent": "agent",
            "phases": lambda row: _phases(row) if row["enabled"] else ("off", "dim"),
        },
        empty="",
    )


@orchestration.command()
@click.argument("flow")
@agent_option
@click.option("--model", "models", multiple=True, metavar="PHASE=M", help="Repeatable.")
@click.option("--effort", "efforts", multiple=True, metavar="PHASE=E", help="Repeatable.")
@json_option
def on(flow: str, agent: str | None, models: tuple[str, ...], efforts: tuple[str, ...]) -> None:
    """Orchestrate a flow. A phase that is left out runs on the task's own model."""
    phases: dict[str, Json] = {}
    for key, pairs in (("model", models), ("effort", efforts)):
        for pair in pairs:
            phase, equals, value = pair.partition("=")
            if not equals:
                raise click.UsageError(f"Name the phase, as in --{key} Plan={pair}")
            phases.setdefault(phase.casefold(), {})[key] = value
    body = {"agent": agent, "phases": phases}
    found = Client().request("PUT", route("orchestrations", flow), body=body)
    report(found, f"{found['agent']} now coordinates {flow} tasks: {_phases(found)}")


@orchestration.command()
@click.argument("flow")
@agent_option
@json_option
def off(flow: str, agent: str | None) -> None:
    """Let the task's agent do every phase itself."""
    found = Client().request("DELETE", route("orchestrations", flow), query={"agent": agent})
    report(found, f"{found['agent']} now does the phases of {flow} tasks itself.")


def _phases(flow: Json) -> str:
    chosen = (
        filter(None, (each["phase"], each["model"], each["effort"])) for each in flow["phases"]
    )
    return "; ".join(map(" ".join, chosen))
