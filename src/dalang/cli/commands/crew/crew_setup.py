"""`dalang crew init`, and the steps that follow it."""

from typing import Any

import click

from dalang.cli import choices, output, projects
from dalang.cli.client import Client
from dalang.cli.crews import Crew, crew_options
from dalang.cli.options import agent_option, confirm, text_or_stdin, yes_option
from dalang.cli.output import Json, count, print_json, report, say, wants_json
from dalang.cli.shells import offer_shell


@click.command()
@click.argument("brief", required=False, callback=text_or_stdin)
@click.option("--cancel", is_flag=True, help="Cancel the set-up that is under way.")
@agent_option
@choices.model_options
@crew_options
def init(crew: Crew, cancel: bool, **fields: Any) -> None:
    """Have overview- explore the project and write its spec."""
    if cancel:
        return report(crew.request("DELETE", "/init"), "The crew's set-up is cancelled.")
    offer_shell(Client())
    found = crew.post("/init", **fields)
    steps = "When it has written the spec: dalang crew blueprint, then dalang crew agree"
    return report(found, f"overview- is exploring. {steps}")


@click.command()
@crew_options
def blueprint(crew: Crew) -> None:
    """Print what waits for your word: the spec, or the architecture and the proposed crew."""
    found = crew.get("/blueprint")
    if wants_json():
        return print_json(found)
    name = "spec" if found["phase"] == "exploring" else "architecture"
    say(found[name] or f"There is no {found['paths'][name]} yet.")
    return _show_proposal(found) if name == "architecture" else None


def _show_proposal(found: Json) -> None:
    output.table(
        found["proposal"],
        {
            "prefix": "prefix",
            "owns": lambda row: ", ".join(row["owns"]),
            "role": "role",
        },
        empty=found["problem"] or "No crew is proposed yet.",
    )


@click.command()
@crew_options
def agree(crew: Crew) -> None:
    """Agree to the spec, so that overview- designs the crew."""
    steps = "When it has: dalang crew blueprint, then dalang crew accept"
    report(crew.post("/agree"), f"overview- will now propose a crew. {steps}")


@click.command()
@yes_option
@crew_options
def accept(crew: Crew, yes: bool) -> None:
    """Create the proposed crew, and land its ownership."""
    if not yes and (found := crew.get("/blueprint"))["proposal"]:
        if output.interactive():
            _show_proposal(found)
        confirm("Create this crew?", yes=False)
    done = crew.post("/accept")
    landing = " Its ownership is in the merge queue." if done["task_ids"] else ""
    added = count(len(done["specialists"]), "specialist")
    report(done, f"The crew has {added}, who start when they get mail.{landing}")


@click.command()
@click.argument("other", metavar="PROJECT")
@crew_options
def join(crew: Crew, other: str) -> None:
    """Let the crew work in another project too."""
    found = crew.post("/projects", project=projects.chosen_project(crew.client, other))
    report(found, f"The crew works in {', '.join(found['projects'])}.")


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@crew_options
def impact(crew: Crew, paths: tuple[str, ...]) -> None:
    """Say whose files and components a change touches, and what depends on them."""
    found = crew.post("/impact", paths=paths)
    if wants_json():
        return print_json(found)
    facts = {prefix: ", ".join(own) for prefix, own in found["owners"].items()}
    facts["Unowned"] = ", ".join(found["unowned"])
    for name in ("components", "dependents"):
        named = (f"{each['label']} ({each['owner'] or 'nobody'})" for each in found[name])
        facts[name.capitalize()] = ", ".join(named)
    return (
        output.details(facts) if any(facts.values()) else say("Name the paths that would change.")
    )


COMMANDS = [init, blueprint, agree, accept, join, impact]
