"""What is said and done in a conversation, in words that are the same for every agent."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any


class ItemKind(StrEnum):
    USER = "user"
    AGENT = "agent"
    TOOL = "tool"
    QUESTION = "question"
    PLAN = "plan"
    NOTICE = "notice"


class ToolStatus(StrEnum):
    RUNNING = "running"
    OK = "ok"
    FAILED = "failed"
    DENIED = "denied"


@dataclass(frozen=True)
class Entry:
    """An item, or news of one. The same `key` is the same item, and None leaves a field as it is.

    With no `kind` it makes no item, so the result of a call that is not shown is dropped.
    """

    key: str
    kind: ItemKind | None = None
    at: datetime | None = None
    #: Markdown, but for a tool's one line: its command, or its file.
    text: str | None = None
    name: str | None = None
    input: dict[str, Any] | None = None
    output: str | None = None
    #: A unified diff.
    diff: str | None = None
    status: ToolStatus | None = None
    author: str | None = None
    #: The thread of the subagent that this call started.
    subagent: str | None = None
    #: It counts only while the call is running, since a more exact result may have come first.
    is_fallback: bool = False
    #: For a result that names no call: it is of the last one of this tool that was running `at`.
    of_running: str | None = None


_LONGEST_LINE = 200


def one_line(text: str) -> str:
    line = " ".join(text[: 10 * _LONGEST_LINE].split())
    return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…"


def checklist(steps: Iterable[tuple[object, object]]) -> str:
    """Markdown, from each step's text and status."""
    marks = {"completed": "- [x] {}", "in_progress": "- [ ] **{}**"}
    return "\n".join(
        marks.get(str(status), "- [ ] {}").format(one_line(str(text))) for text, status in steps
    )


def file_diff(old_path: str | None, new_path: str | None, hunks: str) -> str:
    head = f"--- {old_path or '/dev/null'}\n+++ {new_path or '/dev/null'}\n"
    return head + hunks.removesuffix("\n") + "\n"


def whole_file(path: str, content: str, *, is_added: bool) -> str:
    """The diff of a file that was added or deleted."""
    lines, sign = content.removesuffix("\n").split("\n"), "+" if is_added else "-"
    span = f"-0,0 +1,{len(lines)}" if is_added else f"-1,{len(lines)} +0,0"
    hunk = "\n".join([f"@@ {span} @@", *(sign + line for line in lines)])
    return file_diff(None, path, hunk) if is_added else file_diff(path, None, hunk)
