"""A task's documents: those that it wrote, and those that its text names."""

import re

from dalang.base.markdown.api import is_markdown
from dalang.base.projects.api import tip_of
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.system.git_files import FileContent, read_at
from dalang.work.docs.schemas import TaskDoc
from dalang.work.tasks.api import (
    FileDiffOut,
    Task,
    beginning_of,
    document_of,
    doer_of,
    readable_task,
    task_diff,
)

_MOST_CITED = 100
_PATH = re.compile(r"`([^`\n]{1,300})`|([\w./+@-]+)")


def cited_by(task: Task) -> list[str]:
    """The Markdown files that it names by their whole path. One with spaces needs backticks."""
    text = "\n".join([task.title, *task.payload.values()])
    words = (
        (quoted or word).removeprefix("./").rstrip(".") for quoted, word in _PATH.findall(text)
    )
    paths = (word.partition("#")[0] for word in words)
    return [*dict.fromkeys(filter(is_markdown, paths))][:_MOST_CITED]


async def _files(app: App, actor: Actor, task_id: str) -> tuple[Task, str, list[FileDiffOut]]:
    """The tree that it has now, or would begin from, and its changes."""
    task = await app.db.read(lambda uow: doer_of(uow, readable_task(uow, actor, task_id).id))
    if task.worktree:
        changes = await task_diff(app, actor, task.id)
        return task, changes.after, changes.files
    base = await tip_of(task.project, task.base_branch)
    beginning = await beginning_of(app, task, base)
    return task, beginning.start_commit if beginning else base.commit, []


async def list_docs(app: App, actor: Actor, task_id: str) -> list[TaskDoc]:
    task, tree, changes = await _files(app, actor, task_id)
    found = {
        file.path: TaskDoc(path=file.path, relation="added" if file.kind == "added" else "changed")
        for file in changes
        if is_markdown(file.path) and file.kind != "deleted"
    }
    if cited := [p for p in cited_by(task) if not p.startswith("/") and ".." not in p.split("/")]:
        listing = ("--literal-pathspecs", "ls-tree", "-z", "--name-only", tree, "--", *cited)
        for path in await task.project.git.fields(*listing):
            found.setdefault(path, TaskDoc(path=path, relation="cited"))
    own = document_of(task)
    return sorted(found.values(), key=lambda doc: (doc.path != own, doc.relation, doc.path))


async def read_file(app: App, actor: Actor, task_id: str, path: str) -> FileContent:
    task, tree, _ = await _files(app, actor, task_id)
    return await read_at(task.project.git, tree, path)
