"""What the tasks of any plan share. An agent sees only its own, so each carries the plan's aim."""

import re
import textwrap

from dalang.automation.imports.readers.outline import Outline
from dalang.automation.imports.rows import Row
from dalang.work.tasks.api import MOST_NEEDED

MOST_CONTEXT = 10_000
_LONGEST_TITLE = 120
#: It tells one agent to carry out the whole plan.
_ORDER_TO_AGENTS = re.compile(r"^>.*REQUIRED SUB-SKILL.*\n?", re.M)
_NO_NAME = re.compile(r"(Implementation )?(Plan|Tasks)?", re.I)
_ID = r"(?:Tasks? |Story |#)?(?:T-?)?\d+(?:\.\d+)*[a-z]?\b"
_DEPENDS = re.compile(
    rf"(?:depends on|blocked by|\(after)[:*\s]+({_ID}(?:\s*(?:,? and|[,&+\u2013-]|to)\s*{_ID})*)",
    re.I,
)


class Plan:
    def __init__(self, outline: Outline, first_task_line: int) -> None:
        self.mention = f"the plan “{outline.name}”"
        if _NO_NAME.fullmatch(outline.name):
            first = next(iter(outline.of("box") or outline.of("heading")[1:]), None)
            self.mention = f"the plan that begins “{first.title[:60]}”" if first else "a plan"
        self.notes: list[str] = []
        opening = _ORDER_TO_AGENTS.sub("", outline.text(0, first_task_line))
        opening = re.sub(r"\A# .*|<!--[^<]*-->|^-{3,}$", "", opening, flags=re.M)
        self._opening = self._bounded(re.sub(r"\n{3,}", "\n\n", opening).strip())

    def context(self, headings: list[str], prose: list[str]) -> list[str]:
        section = "\n".join(filter(None, [" / ".join(headings), *prose]))
        return [
            f"Its part of the plan: {self._bounded(section)}" if section else "",
            f"The plan begins:\n\n{self._opening}" if self._opening else "",
        ]

    def word(self, row: Row, number: str | None, title: str, context: list[str]) -> None:
        """Plans put whole paragraphs where a title belongs."""
        whole, title = row.title, re.sub(r"^\*\*|\*\*(?!/)", "", title).strip()
        row.title = textwrap.shorten(title[:1000], _LONGEST_TITLE, placeholder=" …")
        if len(title) > _LONGEST_TITLE:
            row.title = row.title if len(row.title) > 20 else title[:_LONGEST_TITLE]
            row.text.insert(0, whole)
        which = f"task {number}" if number else "one task"
        row.text += [f"This is {which} of {self.mention}. Its other tasks are done separately."]
        row.text += context

    def _bounded(self, text: str) -> str:
        note = f"Of the text that tasks share, each gets the first {MOST_CONTEXT:,} characters."
        if len(text) > MOST_CONTEXT and note not in self.notes:
            self.notes.append(note)
        return text[:MOST_CONTEXT]


def named_dependencies(text: str) -> list[str]:
    """The ids in "depends on T002, T005-T007" and its like."""
    names: list[str] = []
    for found in _DEPENDS.finditer(text[:5000]):
        for part in re.split(r",|&|\+|\band\b", re.sub(r"(?i)Tasks? |Story |#", "", found[1])):
            span = re.fullmatch(
                r"(\D*(?:\d+\.)*)(\d{1,6})\s*(?:[\u2013-]|to)\s*\1?(\d{1,6})", part.strip()
            )
            numbers = range(int(span[2]), int(span[3]) + 1)[:MOST_NEEDED] if span else ()
            names += [f"{span[1]}{n:0{len(span[2])}}" for n in numbers] if span else [part.strip()]
    return list(filter(None, names))
