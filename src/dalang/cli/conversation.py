"""Printing a run's conversation, and following it."""

import json
import textwrap
from collections.abc import Iterator

import click

from dalang.cli import output
from dalang.cli.changes import Changes, persistently
from dalang.cli.client import Client, route
from dalang.cli.output import Json, Span, say, state, wants_json

_PAGE, _LINES_OF_A_FAILURE = 1000, 8
_OVER = ("exited", "failed", "complete")


class Conversation:
    """With `full`, outputs, diffs and subagents' items are shown too."""

    def __init__(self, client: Client, run: Json, *, full: bool) -> None:
        self._client, self._run, self._full = client, run, full
        self._revision = 0
        #: What was last shown of each item that may still change.
        self._shown: dict[int, object] = {}

    def read(self, under: int | None = None) -> list[Json]:
        items = page = self._get(under=under)
        self._revision = self._revision or max((item["revision"] for item in page), default=0)
        while len(page) == _PAGE:
            page = self._get(under=under, before=page[0]["id"])
            items = page + items
        for item in items:
            if item["steps"] and (self._full or wants_json()):
                item["items"] = self.read(item["id"])
        return items

    def follow(self) -> Iterator[Json]:
        """Every item, and each again when it changes, until the run has ended."""
        run_id = self._run["id"]
        with Changes(self._client, lambda event: event["run_id"] == run_id) as changes:
            yield from self.read()
            while True:
                run = persistently(lambda: self._client.get(route("runs", run_id)))
                if is_over := run["status"] in _OVER:
                    self._get(limit=1)  # has the server read the transcript to its end
                while news := persistently(lambda: self._get(since=self._revision)):
                    self._revision = max(item["revision"] for item in news)
                    yield from news
                if is_over:
                    return
                changes.wait()

    def show(self, item: Json, indent: str = "") -> None:
        if wants_json():
            return click.echo(json.dumps(item))
        question = item["question"] or {}
        mark = (item["status"], question.get("state"), len(item["text"]))
        if self._shown.get(item["id"]) != mark:
            self._shown[item["id"]] = mark
            (self._show_call if item["kind"] == "tool" else self._show_words)(item, indent)
        return None

    def _show_words(self, item: Json, indent: str) -> None:
        if item["kind"] == "notice":
            return say(indent, *heading(item, self._run["agent"]))
        say("\n", indent, *heading(item, self._run["agent"]))
        _print(item["text"], indent)
        return say(indent, *spans) if (spans := ending(item)) else None

    def _show_call(self, item: Json, indent: str) -> None:
        say(indent, *heading(item, self._run["agent"]))
        inner = f"{indent}    "
        if self._full and item["diff"]:
            output.show_diff(item["diff"].splitlines())
        else:
            _print((item["output"] or "").strip() if self._full else failure(item), inner)
        for step in item.get("items", ()):
            self.show(step, inner)

    def _get(self, limit: int = _PAGE, **span: object) -> list[Json]:
        path, full = route("runs", self._run["id"], "conversation"), self._full or wants_json()
        return list(self._client.get(path, limit=limit, full=full, **span))


def heading(item: Json, agent: str) -> list[Span]:
    if item["kind"] == "notice":
        return [(f"-- {item['text']}", "dim")]
    if item["kind"] == "tool":
        steps = f" ({output.count(item['steps'], 'step')})" if item["steps"] else ""
        return ["  ", state(item["status"]), " ", (item["name"], "bold"), f" {item['text']}{steps}"]
    who = {"user": item["author"] or "user", "agent": agent}.get(item["kind"]) or item["kind"]
    return [(who, "bold"), (f"  {output.moment(item['at'])}", "dim")]


def ending(item: Json) -> list[Span]:
    """How a question was closed."""
    if not (question := item["question"]) or question["state"] == "open":
        return []
    by = question["answered_by"] or question["answered_in"]
    answer = " ".join(filter(None, (question["answer"], question["reason"])))
    return [(f"{by}: " if by else "Closed: ", "bold"), answer]


def failure(call: Json) -> str:
    lines = (call["output"] or "").strip().splitlines()[-_LINES_OF_A_FAILURE:]
    return "\n".join(lines) if call["status"] in ("failed", "denied") else ""


def _print(text: str, indent: str) -> None:
    if text:
        click.echo(textwrap.indent(output.printable(text), indent))
