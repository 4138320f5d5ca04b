"""The title and body of a pull request."""

import re

from dalang.base.prompts.api import load_prompts, without_fenced
from dalang.connect.github.api import Json
from dalang.connect.pulls.models import Pull
from dalang.system.git import Git
from dalang.work.landing.api import Landing
from dalang.work.tasks.api import Task, commit_messages

_LONGEST_TEXT = 20_000
#: Where GitHub looks, in its order.
_FOLDERS = (".github/", "", "docs/")
_TEMPLATE = re.compile(r"pull_request_template(\.md|\.txt)?", re.I)
#: A heading that asks what the change is, with the comments that explain it.
_ASKS = re.compile(
    r"^#+ .*\b(summary|description|describe|what|overview)\b.*\n(\s*<!--(?s:.*?)-->\n)*",
    re.I | re.M,
)


def given_for(task: Task, pull: Pull) -> Json:
    """What a person has written for it, as GitHub takes it."""
    body = task.pull_body and f"{task.pull_body}\n\n{pull.mark}"
    return {name: text for name, text in (("title", task.pull_title), ("body", body)) if text}


async def describe(pull: Pull, landing: Landing) -> Json:
    task, git, tip = landing.task, landing.task.project.git, str(landing.passed_on)
    bounds = [tip, *(task.worktree.all_bases if task.worktree else [])]
    message = await commit_messages.whole_message(task, git, str(landing.source), bounds)
    subject, _, details = message.partition("\n")
    body = task.proposed_pull_body
    if not body:
        body = (await load_prompts(task.project)).render(
            "pulls/description",
            message=details.strip()[:_LONGEST_TEXT],
            task=without_fenced(task.body)[:_LONGEST_TEXT],
            summary=((task.run and task.run.last_message) or "")[:_LONGEST_TEXT],
            verified=landing.verified,
            task_id=task.id,
        )
        body = _within(await _template(git, tip), body)
    return {"title": subject[:250], "body": f"{body}\n\n{pull.mark}"} | given_for(task, pull)


async def _template(git: Git, commit: str) -> str:
    for folder in _FOLDERS:
        for path in await git.fields("ls-tree", "-z", "--name-only", commit, folder or "."):
            if _TEMPLATE.fullmatch(path.removeprefix(folder)):
                read = await git.attempt(
                    "cat-file", "blob", f"{commit}:{path}", largest=_LONGEST_TEXT
                )
                if read.stdout:  # else it is a folder of several, among which a person chooses
                    return read.stdout.decode(errors="replace").replace("\r\n", "\n")
    return ""


def _within(template: str, text: str) -> str:
    at = found.end() if (found := _ASKS.search(template)) else 0
    return "\n\n".join(
        filter(None, (part.strip() for part in (template[:at], text, template[at:])))
    )
