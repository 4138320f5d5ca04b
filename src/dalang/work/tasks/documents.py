"""The names of the documents that tasks write."""

import re
import unicodedata

from dalang.work.tasks.models import Flow, Task

PRD_FOLDER, PRD_BRANCHES = "docs/prd/", "prd/"


def slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6])[:50].strip("-")


def ascii_slug(title: str) -> str:
    return slug(unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode())


def file_name(task: Task) -> str:
    return "-".join(filter(None, [task.id, slug(task.asked_title)]))


def document_of(task: Task) -> str | None:
    """The one file that a task of its flow yields, if there is such a file."""
    match task.flow:
        case Flow.AUDIT:
            return f"docs/audits/{file_name(task)}.md"
        case Flow.BREAKDOWN:
            return f"docs/breakdowns/{file_name(task)}.json"
        case Flow.PRD if task.worktree and task.worktree.branch.startswith(PRD_BRANCHES):
            return f"{PRD_FOLDER}{task.worktree.branch.removeprefix(PRD_BRANCHES)}.md"
        case Flow.PRD if task.worktree:
            return f"{PRD_FOLDER}{file_name(task)}.md"
    return None
