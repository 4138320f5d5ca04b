"""A fan-out's trace folder: what was launched, and which results reached the disk."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dalang.core.errors import Conflict, InvalidInput
from dalang.work.checkpoints.wal import MAX_BYTES, TRACES_PATH, FanOut

_NAME = re.compile(r"\w[\w.-]{0,63}")
_SNAPSHOT = re.compile(r"^#+ *taskList snapshot\s*$(.*?)(?=^#|\Z)", re.I | re.M | re.S)
_LISTED = re.compile(rf"^[-*] +[`*]*({_NAME.pattern})", re.M)


class Subtask(NamedTuple):
    label: str
    role: str
    gist: str


@dataclass(frozen=True)
class Trace:
    folder: str | None  # None if it is gone
    results: list[str]
    missing: list[str]  # labels in the snapshot with no result


def start(root: Path, purpose: str, subtasks: Sequence[Subtask], now: datetime) -> str:
    """Write `run.md` and return the `wf:` line. The agent adds it: the file has one writer."""
    labels = [subtask.label for subtask in subtasks]
    for name in (purpose, *labels):
        if not _NAME.fullmatch(name):
            raise InvalidInput(
                f"{name!r} cannot name a file. Use up to 64 letters, digits, dots and dashes."
            )
    if len({label.lower() for label in (*labels, "run")}) <= len(labels):
        raise InvalidInput("Each label names a result file, so they must differ and not be 'run'.")
    name = f"{now:%Y%m%dT%H%M%S}-{purpose}"
    folder = root / TRACES_PATH / name
    if folder.exists():
        raise Conflict(f"{TRACES_PATH}/{name} exists already. Choose another purpose.")
    folder.mkdir(parents=True)
    rows = "".join(
        " ".join(f"- {label} ({role}): {gist}".split()) + "\n" for label, role, gist in subtasks
    )
    (folder / "run.md").write_text(f"# {purpose}\n\n## taskList snapshot\n{rows}", encoding="utf-8")
    return (
        f"wf:{purpose} run={TRACES_PATH}/{name} runId=pending args=run.md "
        f"done=0/{len(labels)} harvested=no"
    )


def inspect(root: Path, fan_out: FanOut) -> Trace:
    # Agents write the folder's name or its path; either way it is looked for in one place.
    name = Path(fan_out.run).name
    folder = root / TRACES_PATH / name
    if name in ("", "..") or not folder.is_dir():
        return Trace(None, [], [])
    results = sorted(
        path.name
        for path in folder.iterdir()
        if path.name != "run.md" and path.is_file() and path.stat().st_size
    )
    labels = []
    if (folder / "run.md").is_file():
        with (folder / "run.md").open(encoding="utf-8-sig", errors="replace") as file:
            if snapshot := _SNAPSHOT.search(file.read(MAX_BYTES)):
                labels = _LISTED.findall(snapshot[1])
    finished = {Path(result).stem for result in results}
    missing = [label for label in labels if label not in finished]
    return Trace(f"{TRACES_PATH}/{name}", results, missing)
