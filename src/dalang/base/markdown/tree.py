"""The renderer's output as a tree, for whatever reads a document instead of showing it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

_VOID = {"br", "hr", "img", "input"}
#: Tags below this are left out, and their text is kept.
_DEEPEST = 24


@dataclass
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(each if isinstance(each, str) else each.text for each in self.children)

    def find(self, *tags: str) -> Iterator["Element"]:
        """The outermost elements inside it that have one of these tags."""
        for child in self.children:
            if isinstance(child, Element):
                yield from [child] if child.tag in tags else child.find(*tags)


def parse(clean_html: str) -> Element:
    builder = _Builder()
    builder.feed(clean_html)
    builder.close()
    return builder.path[0]


class _Builder(HTMLParser):
    """Cleaned HTML closes every tag that it opens."""

    def __init__(self) -> None:
        super().__init__()
        self.path = [Element("div")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        parent, element = self.path[-1], Element(tag, {key: value or "" for key, value in attrs})
        fits = len(self.path) <= _DEEPEST
        if fits:
            parent.children.append(element)
        if tag not in _VOID:
            self.path.append(element if fits else parent)

    def handle_endtag(self, tag: str) -> None:
        self.path.pop()

    def handle_data(self, data: str) -> None:
        self.path[-1].children.append(data)
