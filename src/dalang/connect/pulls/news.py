"""What is new on a pull request: its checks, its reviews, and what people wrote."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from dalang.base.prompts.api import storable
from dalang.connect.github.api import Client, GitHubRefused, Json
from dalang.connect.pulls.models import Kind, Note, NoteState, Pull, Verdict
from dalang.connect.pulls.schemas import Check, CheckState

LONGEST_NOTE = 12_000
_LOG_TAIL = 200_000
_MOST_ANNOTATIONS = 20
#: Whatever else a finished check says is no verdict on the work.
_STATES: dict[str | None, CheckState] = {
    **dict.fromkeys((None, "pending"), "running"),
    **dict.fromkeys(("failure", "error", "timed_out", "startup_failure"), "failed"),
    # Actions says `cancelled` of a job that ran out of time too.
    **dict.fromkeys(("cancelled", "action_required"), "failed"),
    "success": "passed",
}
#: How Actions annotates a job that a person, a newer run or another job's failure called off.
_CALLED_OFF = re.compile(r"was cancell?ed (by|because)|Cancell?ing since", re.IGNORECASE)
_CANCELLED = "It was cancelled before it finished, which is what happens when a job takes too long."
_LOG_NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;]*m", re.MULTILINE)


@dataclass
class News:
    checks: list[Check] = field(default_factory=list)
    verdict: Verdict | None = None
    problem: str | None = None
    notes: list[Note] = field(default_factory=list)
    #: The keys of the checks and the conflict that are wrong with it now, new or not.
    failing: set[str] = field(default_factory=set)


def web_link(url: str | None) -> str | None:
    """The page makes a link of it, and whoever reports a check chooses it."""
    return storable(url[:2000]) if url and url.startswith(("https://", "http://")) else None


class Reader:
    def __init__(self, github: Client, pull: Pull, known: set[str]) -> None:
        self._github, self._pull, self._known = github, pull, known
        self._repo = f"/repos/{pull.owner}/{pull.repo}"
        self._writers: dict[str, bool] = {}
        self._news = News()

    async def read(self, remote: Json) -> News:
        head = remote["head"]["sha"]
        for read_checks in (self._read_check_runs, self._read_statuses):
            try:
                await read_checks(head)
            except GitHubRefused as refusal:  # a token that may not read them still gets comments
                self._news.problem = storable(f"Some checks cannot be read. {refusal.message}")
        await self._read_line_comments(unsubmitted=await self._read_reviews())
        await self._read_discussion()
        if remote["mergeable"] is False and self._is_new_failure(key := f"conflict:{head}"):
            self._add(key, Kind.CONFLICT, "GitHub", f"It conflicts with {self._pull.target}.")
        return self._news

    async def _read_check_runs(self, head: str) -> None:
        path = f"{self._repo}/commits/{head}/check-runs"
        for run in await self._github.every(path, within="check_runs"):
            key, url, result = f"check:{run['id']}", run["html_url"], run["conclusion"]
            if result == "cancelled" and any(map(_CALLED_OFF.search, await self._marks_of(run))):
                result = "skipped"
            if self._check(run["name"], result, url) and self._is_new_failure(key):
                self._add(key, Kind.CHECK, run["name"], await self._output_of(run), url)

    async def _read_statuses(self, head: str) -> None:
        path = f"{self._repo}/commits/{head}/status"
        for status in await self._github.every(path, within="statuses"):
            key, name, url = f"status:{status['id']}", status["context"], status["target_url"]
            if self._check(name, status["state"], url) and self._is_new_failure(key):
                self._add(key, Kind.CHECK, name, status["description"] or "", url)

    def _check(self, name: str, result: str | None, url: str | None) -> bool:
        """Returns whether it failed."""
        state = _STATES.get(result, "skipped")
        self._news.checks.append(Check(name=storable(name[:200]), state=state, url=web_link(url)))
        return state == "failed"

    def _is_new_failure(self, key: str) -> bool:
        self._news.failing.add(key)
        return key not in self._known

    async def _marks_of(self, run: Json) -> list[str]:
        if not run["output"]["annotations_count"]:
            return []
        path = f"{self._repo}/check-runs/{run['id']}/annotations?per_page={_MOST_ANNOTATIONS}"
        marks = await self._github.get(path)
        return [f"{m['path']}:{m['start_line']}: {m['message']}" for m in marks]

    async def _output_of(self, run: Json) -> str:
        output = run["output"]
        ending = _CANCELLED if run["conclusion"] == "cancelled" else None
        parts = [ending, output["title"], output["summary"], output["text"]]
        parts += await self._marks_of(run)
        said, log = "\n".join(filter(None, parts))[: LONGEST_NOTE // 2], ""
        if run["app"] and run["app"].get("slug") == "github-actions":
            with suppress(GitHubRefused):  # it has expired, or the token may not read it
                path = f"{self._repo}/actions/jobs/{run['id']}/logs"
                log = _LOG_NOISE.sub("", await self._github.tail(path, _LOG_TAIL))
        # After its last error, a job only tidies up.
        before, error, after = log.rpartition("##[error]")
        log = before + after.partition("\n")[0] if error else log
        return f"{said}\n{log[1 - LONGEST_NOTE // 2 :]}".strip()

    async def _read_reviews(self) -> set[int]:
        """Returns the ids of those that are still being written."""
        reviews = await self._github.every(f"{self._repo}/pulls/{self._pull.number}/reviews")
        standing: dict[str, str] = {}
        for review in reviews:
            user, state, key = review["user"], review["state"], f"review:{review['id']}"
            if user and state not in ("COMMENTED", "PENDING") and await self._may_write(user):
                standing[user["login"]] = state.lower()
            if state not in ("PENDING", "DISMISSED"):
                note = await self._comment(key, user, review["body"], review["html_url"])
                if note and state == "APPROVED":
                    _hold(note, "It came with an approval.")
        worst_first = (Verdict.CHANGES_REQUESTED, Verdict.APPROVED)
        self._news.verdict = next((v for v in worst_first if v in standing.values()), None)
        return {review["id"] for review in reviews if review["state"] == "PENDING"}

    async def _read_line_comments(self, unsubmitted: set[int]) -> None:
        for each in await self._github.every(f"{self._repo}/pulls/{self._pull.number}/comments"):
            if each["pull_request_review_id"] in unsubmitted:
                continue
            key, line = f"line:{each['id']}", each.get("line") or each.get("original_line")
            if note := await self._comment(key, each["user"], each["body"], each["html_url"]):
                note.place = storable(each["path"][:500]) + (f":{line}" if line else "")

    async def _read_discussion(self) -> None:
        for each in await self._github.every(f"{self._repo}/issues/{self._pull.number}/comments"):
            key = f"comment:{each['id']}"
            await self._comment(key, each["user"], each.get("body"), each["html_url"])

    async def _comment(
        self, key: str, user: Json | None, text: str | None, url: str
    ) -> Note | None:
        if key in self._known or not (text and text.strip()):
            return None
        note = self._add(key, Kind.COMMENT, user["login"] if user else "ghost", text, url)
        if not (user and await self._may_write(user)):
            _hold(note, "Its author has no write access.")
        return note

    async def _may_write(self, user: Json) -> bool:
        """A comment's `author_association` does not say: a member may have read access only."""
        if (login := user["login"]) not in self._writers:
            self._writers[login] = False
            if user["type"] == "User":
                with suppress(GitHubRefused):
                    found = await self._github.get(f"{self._repo}/collaborators/{login}/permission")
                    self._writers[login] = found["permission"] in ("admin", "write")
        return self._writers[login]

    def _add(self, key: str, kind: Kind, author: str, text: str, url: str | None = None) -> Note:
        cut = "\n(The rest is on GitHub.)" if len(text) > LONGEST_NOTE else ""
        note = Note(
            key=key,
            kind=kind,
            author=storable(author[:200]),
            text=storable(text[:LONGEST_NOTE]) + cut,
            url=web_link(url),
            state=NoteState.DUE,
        )
        self._known.add(key)  # a list that moves between two pages shows an item twice
        self._news.notes.append(note)
        return note


def _hold(note: Note, why: str) -> None:
    note.state, note.held_because = NoteState.HELD, note.held_because or why
