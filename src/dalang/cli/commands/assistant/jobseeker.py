"""`dalang jobseeker`: users' applications, and the job portals."""

from typing import Any, BinaryIO

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.commands.assistant.assistant import user_argument
from dalang.cli.options import confirm, json_option, read_text, yes_option
from dalang.cli.output import count, report


@click.group()
def jobseeker() -> None:
    """Assistants' job queues, quotas and portals."""


@jobseeker.command("list")
@user_argument
@click.option("--status", help="queued, submitted, failed, skipped or duplicate.")
@json_option
def list_applications(email: str, status: str | None) -> None:
    """List a user's applications."""
    rows = Client().get_all(route("assistants", email, "applications"), status=status)
    output.listing(
        rows,
        {
            "status": lambda row: output.state(row["status"]),
            "job": "job_title",
            "company": "company",
            "address": "job_url",
        },
        empty="No applications. `dalang jobseeker add` and `import` queue jobs.",
    )


@jobseeker.command()
@user_argument
@click.argument("job_url", metavar="URL")
@click.option("--title", "job_title")
@click.option("--company")
@click.option("--portal", help="[default: the one that the address is on]")
@json_option
def add(email: str, **job: Any) -> None:
    """Queue a job for a user."""
    report(Client().post(route("assistants", email, "applications"), **job), "Queued.")


@jobseeker.command("import")
@user_argument
@click.argument("file", type=click.File("rb"))
@json_option
def import_jobs(email: str, file: BinaryIO) -> None:
    """Queue the jobs of a CSV file: job_url, and optionally job_title, company and portal."""
    content = read_text(file, "The file", 3, "Split it.")
    done = Client().post(route("assistants", email, "applications", "import"), content=content)
    summary = f"Queued {count(done['added'], 'job')}; {done['duplicates']} were on the list."
    report(done, summary)
    if done["ignored_columns"]:
        output.warn(f"These columns are left out: {', '.join(done['ignored_columns'])}.")
    for row in done["refused"]:
        output.warn(f"Line {row['line']}: {row['reason']}")
    if done["refused"]:
        raise click.ClickException("Some rows were refused. Mend them, and import the file again.")


@jobseeker.command()
@user_argument
@json_option
def quota(email: str) -> None:
    """Show how much of a user's quota is used."""
    used = Client().get(route("assistants", email, "quota"))
    words = "{used_today} of {limit_per_day} today; "
    words += "{total_used} of {total_limit} in {window_days} days."
    report(used, words.format(**used))


@jobseeker.command()
@json_option
def portals() -> None:
    """List the job portals."""
    rows = Client().get("/job-portals")
    output.listing(
        rows,
        {
            "slug": "slug",
            "address": "url",
            "login cookie": lambda row: row["marker_name"] or ("none, so skipped", "dim"),
            "enabled": lambda row: "yes" if row["enabled"] else "no",
        },
        empty="No portals. `dalang jobseeker portal SLUG --url U` adds one.",
    )


@jobseeker.command()
@click.argument("slug")
@click.option("--name")
@click.option("--url", metavar="U")
@click.option("--domain")
@click.option("--marker-type", type=click.Choice(["name", "name_contains_value"]))
@click.option("--marker-name", help="The cookie that shows a login.")
@click.option("--marker-value")
@click.option("--sort-order", type=int, metavar="N")
@click.option("--enabled/--disabled", default=None)
@click.option("--remove", is_flag=True, help="Take it out of the registry.")
@yes_option
@json_option
def portal(slug: str, remove: bool, yes: bool, **fields: Any) -> None:
    """Add, change or remove a job portal."""
    client, path = Client(), route("job-portals", slug)
    given = {name: value for name, value in fields.items() if value is not None}
    if remove:
        confirm(f"Remove the portal {slug}?", yes=yes)
        saved = client.delete(path)
    elif any(each["slug"] == slug.lower() for each in client.get("/job-portals")):
        saved = client.request("PUT", path, body=given)
    else:
        saved = client.post("/job-portals", slug=slug, **given)
    report(saved, f"{'Removed' if remove else 'Saved'} {saved['name']}.")
