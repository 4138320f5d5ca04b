"""A Markdown file as its headings, outermost boxes and other text, with their lines."""

import re
import textwrap
from dataclasses import dataclass
from typing import Literal

from dalang.automation.imports import vocabulary
from dalang.automation.imports.rows import Row
from dalang.core.errors import TooLarge

MOST_LINES = 100_000
#: Kiro marks an optional task with a star after its box.
_BOX = re.compile(r"\[\s*([^\s\]\d]?)\s*\](?![(\[])(\\?\*(?=\s))?\s*(.*)")
_TICKS = ("x", "X", "✓", "✔")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{2,100})[)\]]")
_SHOUTED = re.compile(r"(?:^|\s[-\u2013—]\s|[❌✅🚫]\s*)[*_]*([A-Z][A-Z']+(?: [A-Z']{2,})?)\b(.?)")
_BEFORE_THE_WORDS = re.compile(r"((Task |Story )?T?-?\d[\w.]*[:)]?\s+)?(\[(P|US\d+)\]\s*)*")


@dataclass
class Block:
    kind: Literal["heading", "box", "item", "text"]
    #: Counted from 0, and the end is not part of it.
    first: int
    end: int
    #: A heading's words, or a box's first line.
    title: str = ""
    level: int = 0
    mark: str = ""
    is_optional: bool = False

    @property
    def is_ticked(self) -> bool:
        return self.mark in _TICKS


@dataclass
class Outline:
    lines: list[str]
    blocks: list[Block]

    def text(self, first: int, end: int) -> str:
        kept = (line.rstrip() for line in self.lines[first:end])
        return textwrap.dedent("\n".join(kept)).strip("\n")

    def of(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    @property
    def name(self) -> str:
        return next((each.title[:200] for each in self.of("heading") if each.level == 1), "")


def read_outline(text: str) -> Outline:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.front_matter import front_matter_plugin

    from dalang.base.markdown.budget import OverBudget, budget_plugin

    if (count := text.count("\n")) > MOST_LINES:
        raise TooLarge(f"The file has {count:,} lines; the limit is {MOST_LINES:,}. Split it.")
    parser = MarkdownIt().use(budget_plugin).use(front_matter_plugin)
    try:
        # An underline makes no heading here: `---` after a line of text is nearly always a rule.
        tokens = parser.disable(["inline", "lheading"]).parse(text)
    except OverBudget:
        raise TooLarge("The file has too many items and paragraphs to read. Split it.") from None
    blocks: list[Block] = []
    for at, token in enumerate(tokens):
        if not token.map or (blocks and token.map[0] < blocks[-1].end):
            continue
        first, end = token.map
        if token.type == "heading_open":
            blocks.append(Block("heading", first, end, tokens[at + 1].content, int(token.tag[1])))
        elif token.type == "list_item_open":
            opening = tokens[at + 2] if tokens[at + 1].type == "paragraph_open" else None
            if opening and (box := _BOX.match(opening.content)):
                blocks.append(Block("box", first, end, box[3], 0, box[1], bool(box[2])))
            else:  # it may hold boxes
                blocks.append(
                    Block("item", first, opening.map[1] if opening and opening.map else first)
                )
        elif token.type in ("paragraph_open", "fence", "code_block", "html_block", "front_matter"):
            blocks.append(Block("text", first, end))
    return Outline(text.split("\n"), blocks)


def read_marks(row: Row, title: str) -> None:
    """People strike a task out, or write what became of it beside its title."""
    title = _BEFORE_THE_WORDS.sub("", title[:2000], 1)
    struck = sum(map(len, re.findall(r"~~[^~]+~~", title)))
    if struck and (struck > len(title) / 2 or re.match(r"\W*~~", title)):
        row.give_up("struck out")
    remarks = [found[1] for found in _SHOUTED.finditer(title) if found[2] != "_"]
    for found in _BRACKETED.finditer(title):
        word = re.split(r"[:,;—]| - ", found[1])[0]
        is_at_an_end = found.start() == 0 or not vocabulary.words(title[found.end() :])
        is_plain = vocabulary.is_plainly_given_up(word) or says_done(word)
        if word.isupper() or (is_at_an_end and is_plain):
            remarks.append(word)
    for remark in remarks:
        if vocabulary.is_only_given_up(remark):
            row.give_up(remark.strip())
        elif says_done(remark):
            row.finish()


def says_done(heading: str) -> bool:
    return vocabulary.words(heading) in ("done", "complete", "completed", "finished", "shipped")
