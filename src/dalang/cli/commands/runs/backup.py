"""`dalang backup` and `dalang restore`."""

from datetime import datetime
from pathlib import Path

import click

from dalang.cli import output
from dalang.cli.options import json_option, refuse_inside_run
from dalang.cli.output import count, report
from dalang.core.home import Home


@click.command()
@click.argument("target", required=False, type=click.Path(path_type=Path))
@json_option
def backup(target: Path | None) -> None:
    """Save the home, task branches, snapshots and kept files in one file.

    TARGET is a new file or a folder; the default is the home's backups/. It is safe while the
    server runs. The file holds tokens and transcripts, so keep it private.
    """
    from dalang.runs.backups.create import create_backup

    refuse_inside_run()
    made = create_backup(Home.from_environment(), target, datetime.now().astimezone())
    for warning in made.warnings:
        output.warn(warning)
    contents = f"{output.size(made.size)}, with the work of {count(len(made.projects), 'project')}"
    report(made, f"Wrote {made.path} ({contents}).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def restore(file: Path) -> None:
    """Put a backup back, keeping a copy of what it replaces."""
    from dalang.runs.backups.restore import restore_backup

    refuse_inside_run()
    home = Home.from_environment()
    done = restore_backup(home, file, datetime.now().astimezone())
    for warning in done.warnings:
        output.warn(warning)
    kept = f"\nWhat was there before is in {done.previous}" if done.previous else ""
    report(done, f"Restored {home.root} and {count(done.refs, 'git ref')}.{kept}")
