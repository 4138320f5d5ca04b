"""A record of named values, from a table or from JSON, as a row."""

import re
from collections import defaultdict
from collections.abc import Iterable

from dalang.automation.imports import vocabulary
from dalang.automation.imports.rows import Row, check_count

TRACKER_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]*-\d+")
#: Keys that any list may begin with, so that they name no one issue.
_ANY_KEY = re.compile(r"(T|TASK|US|STORY|ID|BUG|FEAT|FR|REQ)-", re.I)
_ISSUE_URL = re.compile(r"https?://\S{1,300}/(issues/\d+|c/\S{1,300})")
_NO_PROSE = re.compile(r"pro[jy]e|parent|attach|adjunto|jointe|anexo|anhang|development", re.I)
SETTINGS = ("priority", "flow", "agent", "model", "effort", "done_when", "constraints")
#: Exports put a quote before text that a spreadsheet would take for a formula.
_FORMULA_GUARD = re.compile(r"\A'(?=[+\-=@<>])")
#: Jira writes a comment as `date;account;text`.
_JIRA_COMMENT = re.compile(r"\A\d[^;\n]{5,30};[^;\n]{0,100};")


class Records:
    """Reads records, and remembers which names held something that no field takes."""

    def __init__(self) -> None:
        self.left_out: dict[str, None] = {}
        self._count = 0

    def row(self, line: int, pairs: Iterable[tuple[str, str]]) -> Row:
        self._count += 1
        check_count(self._count)
        found: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for typed, cell in pairs:
            if not (value := _FORMULA_GUARD.sub("", cell.strip())):
                continue
            if spelling := vocabulary.spelling_of(typed[:100]):
                found[spelling[0]].append((spelling[1], typed, value))
            elif len(value.split(None, 6)) > 6 and not _NO_PROSE.search(typed):
                found["extra"].append((100, typed, value))  # a field of the team's own
            else:
                self.left_out[typed.strip() or "one with no name"] = None
        named = defaultdict(
            list,
            {
                name: [each[1:] for each in sorted(values, key=lambda each: each[0])]
                for name, values in found.items()
            },
        )
        values = defaultdict(list, {name: [v for _, v in each] for name, each in named.items()})
        row = Row(line, next(iter(values["title"]), ""), rank=next(iter(values["rank"]), ""))
        row.keys, row.parents, row.after = values["key"], values["parent"], values["after"]
        row.blocked_by, row.blocks = values["blocked_by"], values["blocks"]
        labels = [part.strip() for each in values["label"] for part in re.split("[,;]", each)]
        _read_settings(row, values, labels)
        _read_state(row, named, labels)
        row.text = [*values["title"][1:], *values["body"]]
        row.text += [f"{vocabulary.label_of(n)}:\n{text}" for n, text in named["extra"]]
        comments = (_JIRA_COMMENT.sub("", text) for text in values["comment"])
        row.text += [f"Comment: {text}" for text in comments if not text.isdigit()]
        row.text += [f"Labels: {', '.join(labels)}"] if labels else []
        key = next(filter(TRACKER_KEY.fullmatch, row.keys[:1]), "")[:100]
        url = next(filter(_ISSUE_URL.fullmatch, values["url"]), "")
        row.text += [f"Link: {each}" for each in values["url"][:1] if key or each != url]
        row.origin, row.has_own_origin = key or url, bool(key or url) and not _ANY_KEY.match(key)
        return row


def _read_settings(row: Row, values: dict[str, list[str]], labels: list[str]) -> None:
    row.settings = {name: values[name][0] for name in SETTINGS if values[name]}
    for label in labels:
        if re.match(r"prio|p\d\b", name := vocabulary.words(label)):
            row.settings.setdefault("priority", label)
        elif re.fullmatch(r"(type |kind )?(bug|epic)( [a-z]+)?", name):  # Trello adds a colour
            row.settings.setdefault("flow", label)
    kind = vocabulary.meaning("flow", row.settings.get("flow", ""))
    row.is_epic, row.is_step = kind == "epic", kind == "step"
    if row.is_epic or row.is_step:
        row.settings["flow"] = "feature" if row.is_epic else "quick"


def _read_state(row: Row, named: dict[str, list[tuple[str, str]]], labels: list[str]) -> None:
    statuses = [value for _, value in named["status"] + named["category"]]
    is_known = [vocabulary.apply_status(row, status) for status in statuses]
    for _, value in named["resolution"] + named["finished"]:
        if vocabulary.is_given_up(value):
            row.give_up(value)
        elif not vocabulary.is_nothing(value) and not re.fullmatch(
            r"\d\d? ?%|not? .*", value, re.I
        ):
            row.finish()
    signs = [typed for typed, value in named["abandoned"] if not vocabulary.is_nothing(value)]
    signs += (each for each in labels if vocabulary.is_only_given_up(re.split("[:/]", each)[-1]))
    if signs and not row.skip:  # trackers also archive what is done
        row.give_up(signs[0])
    if statuses and not row.skip and not any(is_known):
        row.notes.append(f"Its status {statuses[0][:60]!r} is taken to mean open.")
