"""`dalang model` and `dalang method`: what an agent thinks with, and how it goes about a task."""

import click

from dalang.cli import output, projects
from dalang.cli.choices import model_options
from dalang.cli.client import Client, route
from dalang.cli.options import agent_option, json_option
from dalang.cli.output import Json, Span, print_json, report, say, wants_json


@click.group()
def model() -> None:
    """List each agent's models, and choose its default."""


@model.command("list")
@agent_option
@json_option
def list_models(agent: str | None) -> None:
    """List the models and efforts that the installed CLIs offer."""
    client = Client()
    names = (
        [agent]
        if agent
        else [each["name"] for each in client.get("/agents", wait=True) if each["version"]]
    )
    rows = [
        {"agent": found["agent"], **each, "is_default": each["name"] == found["model"]}
        for found in (client.get(route("agents", name, "models")) for name in names)
        for each in found["models"]
    ]
    output.listing(
        rows,
        {
            "agent": "agent",
            "model": lambda row: row["name"] + (" (default)" if row["is_default"] else ""),
            "efforts": lambda row: ", ".join(row["efforts"]),
        },
        empty="No agent lists its models. `dalang doctor` says which are installed.",
    )


@model.command()
@click.argument("agent")
@model_options
@json_option
def default(agent: str, **fields: str | None) -> None:
    """Show or set an agent's default model and effort. An empty one leaves it to the CLI."""
    path = route("agents", agent, "models")
    change = {name: value for name, value in fields.items() if value is not None}
    found = Client().request("PATCH", path, body=change) if change else Client().get(path)
    chosen, effort = found["model"] or "its own default model", found["effort"] or "its own default"
    report(found, f"{found['agent']} uses {chosen}, at {effort} effort.")


@click.group()
def method() -> None:
    """List and install the sets of skills that a task can follow."""


@method.command("list")
@json_option
def list_methods() -> None:
    """List the methods, and what each agent lacks for them."""
    methods = Client().get("/methods")
    if wants_json():
        return print_json(methods)
    for each in methods:
        say((each["id"], "bold"), f": {each['description']}")
        for readiness in each["readiness"] if each["packages"] else []:
            say(f"  {readiness['agent']}: ", *_lacking(each["id"], readiness))
    return None


def _lacking(method_id: str, readiness: Json) -> list[Span]:
    if readiness["ready"]:
        return [("ready", "green")]
    packages, skills = readiness["missing_packages"], readiness["missing_skills"]
    what = f"the package {', '.join(packages)}" if packages else f"the skills {', '.join(skills)}"
    remedy = f"dalang method install {method_id} --agent {readiness['agent']}"
    return [(f"lacks {what}", "yellow"), f". To install: {remedy}"]


@method.command()
@click.argument("method_id", metavar="METHOD")
@agent_option
@click.option("--project", metavar="P", help="Where its terminal is listed.")
@json_option
def install(method_id: str, agent: str | None, project: str | None) -> None:
    """Install a method's skills for an agent, in a terminal that you can watch."""
    client = Client()
    place = project and projects.chosen_project(client, project)
    run = client.post(route("methods", method_id, "install"), agent=agent, project=place)
    report(run, f"Installing in run {run['id']}. Its output: dalang run log {run['id']}")
