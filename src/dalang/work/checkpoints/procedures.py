"""The texts that tell an agent how to pause, resume and keep a checkpoint. Each exists once."""

from pathlib import Path

FILES = Path(__file__).with_name("files")
#: Every installed file says this, which is how it is told from a user's file of the same name.
SIGNATURE = "Installed by `dalang checkpoint install`"


def procedure(name: str) -> str:
    """`pause`, `resume` or `rules`, without what only its installed copy needs."""
    text = (FILES / f"{name}.md").read_text(encoding="utf-8")
    return text.partition("-->\n")[2]
