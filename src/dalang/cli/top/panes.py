"""The conversation and the diff of the chosen task."""

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.text import Text
from textual.containers import VerticalScroll
from textual.widgets import Static

from dalang.cli import conversation
from dalang.cli.output import Json, count, diff_style, printable, text

MOST_DIFF_LINES = 3000


class Talk(VerticalScroll):
    """Each item is drawn once, and again only when it changes."""

    def __init__(self) -> None:
        super().__init__()
        self._run_id: str | None = None
        self._items: dict[int, tuple[Json, Static]] = {}

    def show(self, run: Json | None, items: list[Json], otherwise: str) -> None:
        ids = [item["id"] for item in items]
        kept = [key for key in self._items if key in ids]
        run_id = run["id"] if run else None
        if run_id != self._run_id or not kept or kept != ids[: len(kept)]:
            self._run_id, self._items = run_id, {}
            self.remove_children()
            self.anchor()
        for key in self._items.keys() - set(ids):
            self._items.pop(key)[1].remove()
        new = [] if items else [Static(text(otherwise))]
        for item in items:
            shown, widget = self._items.get(item["id"]) or (None, Static())
            if item != shown:
                widget.update(_drawn(item, run["agent"] if run else "agent"))
                self._items[item["id"]] = item, widget
            new += [widget] * (shown is None)
        self.mount_all(new)


def _drawn(item: Json, agent: str) -> RenderableType:
    heading, ending = text(*conversation.heading(item, agent)), text(*conversation.ending(item))
    if item["kind"] in ("tool", "notice"):
        failure = text((conversation.failure(item), "dim"))
        return Group(heading, failure) if failure else heading
    is_typed = item["kind"] == "user"
    words = text(item["text"]) if is_typed else Markdown(printable(item["text"]), hyperlinks=False)
    return Group(Text(), heading, words, ending)


def drawn_diff(changes: Json) -> Text:
    lines = [
        line
        for file in changes["files"]
        for line in (file["patch"] or f"{file['path']}: {file['notice']}").rstrip("\n").split("\n")
    ]
    drawn = [text((line, diff_style(line))) for line in lines[:MOST_DIFF_LINES]]
    if len(lines) > MOST_DIFF_LINES or changes["total_files"] > len(changes["files"]):
        whole = f"{count(changes['total_files'], 'file')} changed. `dalang task diff` shows more."
        drawn.append(text((whole, "yellow")))
    return Text("\n").join(drawn) or text(("No changes.", "dim"))
