"""The demo's agent. It plays a script, but reaches Dalang only as any `command` agent does."""

import os
import time
from pathlib import Path

import click

from dalang.cli.demo.story import SCENES, Scene
from dalang.cli.output import printable
from dalang.system import blocking

_A_WEEK = 7 * 24 * 3600


@click.command()
@click.option("--pace", type=float, default=0, help="Seconds between steps, for a person to watch.")
def play(pace: float) -> None:
    click.secho("Scripted demo agent: no model is involved.\n", fg="yellow", bold=True)
    prompt = Path(os.environ["DALANG_PROMPT_FILE"]).read_text(encoding="utf-8")
    scene = next((scene for scene in SCENES if scene.title in prompt), None)
    if scene is None:
        raise click.ClickException("I know only the demo's tasks. Use claude or codex for others.")
    click.secho(f"Task: {scene.title}", bold=True)
    time.sleep(pace)
    answer = _ask(scene, scene.question) if scene.question else ""
    for name, template in scene.files.items():
        content = template.replace("ANSWER", answer)
        click.secho(f"\nWriting {name}", fg="cyan")
        for line in content.splitlines():
            click.secho(f"  {line}", fg="green")
            time.sleep(pace / 6)
        Path(name).write_text(content, encoding="utf-8")
        time.sleep(pace)
    click.secho("\nDone. Whether this lands is up to the tests.", bold=True)


def _ask(scene: Scene, question: str) -> str:
    click.echo(f"\nAsking: {question}")
    choices = (word for choice in scene.choices for word in ("--choice", choice))
    asked = blocking.run(["dalang", "ask", question, *choices], timeout=_A_WEEK)
    if asked.returncode:
        raise click.ClickException(asked.stderr)
    answer = asked.stdout.strip()
    click.echo(f"Answer: {printable(answer)}")
    if answer not in scene.choices:
        answer = next(iter(scene.choices))
        click.echo(f"A script understands only its own choices, so I take: {answer}")
    return scene.choices[answer]


if __name__ == "__main__":
    play()
