"""Lists of issues in JSON, as GitHub, Jira, Linear, Trello, Taskmaster and others write them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from dalang.automation.imports.readers.records import Records
from dalang.automation.imports.rows import Parsed, Row
from dalang.automation.imports.vocabulary import field_named
from dalang.core.errors import InvalidInput
from dalang.system.git import name_some

Item = dict[str, Any]
_LISTS = ("tasks", "issues", "items", "userStories", "stories", "nodes", "data")
_NAMES = ("key", "identifier", "number", "depends_on_id", "name", "body", "text", "title", "id")
_BLOCKER = re.compile(r"(?:blocked by|depends on)[:*\s]{1,5}(#\d+(?:[, ]{1,2}#\d+)*)", re.I)
_CARD_FIELDS = ("name", "desc", "shortUrl", "labels", "list", "dueComplete")


def is_json(text: str) -> bool:
    return re.match(r'\s*(\{\s*["}]|\[\s*[{\[\]])', text) is not None


def read_json(text: str) -> Parsed:
    document, reader = _load(text), Records()
    lists = {"": _cards(document)} if _is_trello(document) else _lists(document)
    rows: list[Row] = []
    for scope, items in lists.items():
        for item in items:
            rows.append(row := reader.row(len(rows) + 1, _pairs(item)))
            # A tool wrote these, and may name what it has since deleted.
            row.scope, row.blocked_by, row.after = scope, row.blocked_by + row.after, []
            body = _text(_flat(item).get("body"))
            row.blocked_by += (
                name for line in _BLOCKER.findall(body) for name in line.split("#")[1:]
            )
            if "pull_request" in item or "isDraft" in item or "/pull/" in str(item.get("url")):
                row.skip = "It is a pull request."
            if item.get("isTemplate"):
                row.skip = "It is a template."
            if "passes" in item:  # Ralph takes its stories one at a time, by a number
                row.rank, row.stage = row.settings.pop("priority", ""), row.line
            if len(lists) > 1:
                row.text.append(f"From the list {scope}")
    notes = [f"The file has several lists: {name_some(list(lists))}."] if len(lists) > 1 else []
    if _is_trello(document):
        notes.append("Members, dates and custom fields of cards are left out.")
    elif reader.left_out:
        notes.append(f"These fields are left out: {name_some(list(reader.left_out), 30)}.")
    return Parsed(rows, notes, is_json=True)


def _load(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        try:
            return [from_json(line) for line in text.split("\n") if line.strip()]  # JSON Lines
        except ValueError:
            raise InvalidInput(f"The file is not valid JSON: {error}.") from None


def _objects(value: Any) -> list[Item]:
    """Pages of a reply come as a list of lists."""
    if isinstance(value, list):
        return [item for each in value for item in _objects(each)]
    return [value] if isinstance(value, dict) else []


def _lists(document: Any) -> dict[str, list[Item]]:
    if not isinstance(document, dict):
        return {"": _objects(document)}
    if name := next((n for n in _LISTS if isinstance(document.get(n), list | dict)), None):
        return _lists(document[name])
    # Taskmaster has a list for each tag, and each counts from 1.
    tags = {
        tag: _objects(each["tasks"])
        for tag, each in document.items()
        if isinstance(each, dict) and "tasks" in each
    }
    if not tags and "title" not in map(field_named, _flat(document)):
        raise InvalidInput(f"The JSON has no list of tasks, such as {name_some(list(_LISTS), 3)}.")
    return tags or {"": [document]}


def _flat(item: Item) -> Item:
    """Jira keeps an issue's fields in `fields`, and a GitHub project in `content`."""
    inner = next((n for n in ("fields", "content") if isinstance(item.get(n), dict)), None)
    return {**item[inner], **{n: v for n, v in item.items() if n != inner}} if inner else item


def _pairs(item: Item) -> Iterator[tuple[str, str]]:
    for name, value in _flat(item).items():
        if isinstance(value, dict) and "nodes" in value:
            value = value["nodes"]
        if name == "subtasks":
            steps = _objects(value)
            yield name, "\n".join(map(_step, steps))
            yield from (("id", f"{item.get('id')}.{step.get('id')}") for step in steps)
        elif name == "issuelinks":
            for link in _objects(value):
                if _text(link.get("type")) == "Blocks":
                    yield "blocked by", _text(link.get("inwardIssue"))
                    yield "blocks", _text(link.get("outwardIssue"))
        elif name == "comment" and isinstance(value, dict):
            yield from ((name, _text(each.get("body"))) for each in _objects(value.get("comments")))
        elif field_named(name) == "done_when" and isinstance(value, list):
            yield name, "\n".join(f"- {_text(each)}" for each in value)
        else:
            for each in value if isinstance(value, list) else [value]:
                yield _link_named(name, each), _text(each)
        if name == "status" and isinstance(value, dict):
            yield (
                "status category",
                _text(value.get("type") or _get(value, "statusCategory", "key")),
            )


def _link_named(name: str, value: Any) -> str:
    """Beads lists links of every type as dependencies."""
    kind = value.get("type") if name == "dependencies" and isinstance(value, dict) else None
    return {"None": name, "blocks": name, "parent-child": "parent"}.get(str(kind), f"{kind} links")


def _get(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "".join(map(_text, value))
    if not isinstance(value, dict):
        return "" if value is None or value is False else str(value)
    if isinstance(value.get("content"), list):  # Atlassian's rich text
        is_block = value.get("type") in ("paragraph", "heading", "codeBlock")
        return _text(value["content"]) + "\n" * is_block
    if value.get("type") == "hardBreak":
        return "\n"
    found = next((value[name] for name in _NAMES if value.get(name) is not None), None)
    return _text(found or _get(value, "attrs", "url") or _get(value, "attrs", "text"))


def _step(step: Item) -> str:
    row = Records().row(0, _pairs(step))
    if row.is_given_up:
        return f"- Not to be done: {row.title}"
    if row.skip:
        return f"- [x] {row.title}"
    return "\n".join([f"- [ ] {row.title}", *row.text]).replace("\n", "\n  ")


def _is_trello(document: Any) -> bool:
    return isinstance(document, dict) and ("cards" in document or "idBoard" in document)


def _cards(board: Item) -> list[Item]:
    """In the board's order. One card can be exported alone, with its checklists and actions."""
    lists = {str(each.get("id")): each for each in _objects(board.get("lists")) if "id" in each}
    checklists, comments = defaultdict(list), defaultdict(list)
    for each in _objects(board.get("checklists")):
        checklists[str(each.get("idCard"))].append(each)
    for action in reversed(_objects(board.get("actions"))):
        if action.get("type") == "commentCard":
            comments[str(_get(action, "data", "card", "id"))].append(_get(action, "data", "text"))

    def column(card: Item) -> Item:
        return lists.get(str(card.get("idList")), {})

    def record(card: Item) -> Item:
        own = checklists[str(card.get("id"))] or _objects(card.get("checklists"))
        return {name: card.get(name) for name in (*_CARD_FIELDS, "isTemplate")} | {
            "list name": column(card).get("name"),
            "archived": card.get("closed") or column(card).get("closed"),
            "checklist": [_checklist(each) for each in own],
            "comments": comments[str(card.get("id"))],
            "notes": [f"Attached: {each.get('url')}" for each in _objects(card.get("attachments"))],
        }

    cards = _objects(board.get("cards", board))
    return [record(c) for c in sorted(cards, key=lambda c: (_position(column(c)), _position(c)))]


def _checklist(checklist: Item) -> str:
    items = sorted(_objects(checklist.get("checkItems")), key=_position)
    boxes = (f"- [{'x' if i.get('state') == 'complete' else ' '}] {i.get('name')}" for i in items)
    return "\n".join([_text(checklist.get("name")), *boxes])


def _position(item: Item) -> float:
    return item["pos"] if isinstance(item.get("pos"), int | float) else 0
