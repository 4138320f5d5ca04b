"""Release notes without the parts that a client must not see. Each goes whole, or stays whole."""

from collections.abc import Iterator
from typing import NamedTuple

from dalang.people.portal.reply_filter import Screen

_LISTS = ("bullet_list_open", "ordered_list_open")


class _Part(NamedTuple):
    text: str
    #: Of a heading; else 0.
    rank: int
    is_item: bool


def screened(screen: Screen, notes: str) -> str:
    """A heading, or a paragraph that ends in a colon, goes when all that it introduces has gone."""
    kept: list[_Part] = []  # last first
    after_gap = False
    for part in reversed(list(_parts(notes))):
        has_nothing_below = not kept or 0 < kept[-1].rank <= (part.rank or kept[-1].rank)
        is_introduction = part.text.rstrip().endswith(":") and not part.is_item
        leads_nowhere = after_gap and (
            has_nothing_below if part.rank else is_introduction and not (kept and kept[-1].is_item)
        )
        after_gap = leads_nowhere or screen.leak_in(part.text) is not None
        if not after_gap:
            kept.append(part)
    text, previous = "", None
    for part in reversed(kept):
        is_same_list = previous is not None and previous.is_item and part.is_item
        text, previous = text + ("\n" if is_same_list else "\n\n") + part.text, part
    return text.strip("\n")


def _parts(notes: str) -> Iterator[_Part]:
    """Its blocks, and the items of its lists one by one, however their lines are broken."""
    from markdown_it import MarkdownIt

    lines = notes.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(notes):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map and (is_item or (token.level == 0 and token.type not in _LISTS)):
            rank = int(token.tag[1]) if token.type == "heading_open" else 0
            yield _Part("\n".join(lines[token.map[0] : token.map[1]]).rstrip(), rank, is_item)
