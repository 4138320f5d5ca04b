"""A program: a title on the first line of its input and Markdown after it, a PDF as its output.

The document reaches Typst as JSON that `pdf.typ` walks, never as source, so it cannot name a
file, a package or a style.
"""

import json
import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from dalang.base.markdown.rendering import as_written, to_html
from dalang.base.markdown.tree import Element, parse

Node = str | dict[str, Any]

_FONT_PACKAGES = ("manimgx_fonts", "manimgx_fonts_cjk")
_LINE_WIDTH, _MOST_COLUMNS, _LONGEST_URL = 72, 40, 4000
_BLOCKS = {"p", "div", "blockquote", "pre", "hr", "details", "summary", "table", "ul", "ol"}
_BLOCKS |= {"dl", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}


def make(title: str, text: str) -> bytes:
    try:
        return _typeset(title, to_html(text))
    except typst.TypstError:
        return _typeset(title, as_written(text))


def _typeset(title: str, html: str) -> bytes:
    document = {"title": title, "body": _contents(parse(html), _LINE_WIDTH)}
    with TemporaryDirectory() as nothing:
        return typst.compile(
            shutil.copy(str(Path(__file__).with_suffix(".typ")), nothing),
            root=nothing,
            font_paths=[str(files(package)) for package in _FONT_PACKAGES],
            ignore_system_fonts=True,
            sys_inputs={"document": json.dumps(document)},
            pdf_tags=False,  # tagging refuses some nestings that HTML allows
        )


def _contents(parent: Element, width: int) -> list[Node]:
    """`width` is the longest word that is sure to fit on a line."""
    nodes: list[Node] = []
    for index, child in enumerate(parent.children):
        if isinstance(child, Element):
            if not _only_adds_space(child, nodes):
                nodes.append(_element(child, width))
            continue
        text = re.sub(r"[ \t\r\n]+", " ", child)
        if _is_edge(parent, index - 1):
            text = text.lstrip(" ")
        if _is_edge(parent, index + 1):
            text = text.rstrip(" ")
        nodes += _breakable(text, width)
    return nodes


def _only_adds_space(element: Element, before: list[Node]) -> bool:
    """Enough of these would make a blank page."""
    if element.tag == "br":
        return before[-2:] == [{"tag": "br", "children": []}] * 2
    drawn = next(element.find("img", "input", "hr"), None)
    return element.tag in _BLOCKS - {"hr"} and not (drawn or element.text.strip())


def _is_edge(parent: Element, index: int) -> bool:
    """Whether a line starts or ends there, so that a space next to it means nothing."""
    if not 0 <= index < len(parent.children):
        return parent.tag in _BLOCKS or parent.tag in ("li", "td", "th")
    sibling = parent.children[index]
    return isinstance(sibling, Element) and (sibling.tag in _BLOCKS or sibling.tag == "br")


def _breakable(text: str, width: int) -> list[Node]:
    pieces = re.split(rf"([!-~]{{{width},}})", text)
    return [
        {"tag": "long", "pieces": re.findall(".{1,5}", piece)} if index % 2 else piece
        for index, piece in enumerate(pieces)
        if piece
    ]


def _element(element: Element, width: int) -> Node:
    tag, attributes = element.tag, element.attributes
    match tag:
        case "pre":
            classes = next(element.find("code"), element).attributes.get("class", "")
            language = classes.removeprefix("language-")
            return {"tag": tag, "text": element.text.rstrip(), "language": language}
        case "table":
            return _table(element, width)
        case "ul" | "ol":
            items = [_contents(item, max(width - 4, 6)) for item in element.find("li")]
            is_boxes = "contains-task-list" in attributes.get("class", "")
            start = _number(attributes.get("start", ""), 10**9)
            return {"tag": tag, "items": items, "start": start, "boxes": is_boxes}
        case "input":
            return {"tag": "code", "children": ["☑" if "checked" in attributes else "☐"]}
        case "img":
            words = f"[Image: {attributes.get('alt') or attributes.get('src', '')}]"
            return {"tag": "em", "children": _breakable(words, width)}
        case "a":
            url = attributes.get("href", "")
            if url.startswith(("http://", "https://", "mailto:")) and len(url) < _LONGEST_URL:
                return {"tag": "link", "url": url, "children": _contents(element, width)}
    return {"tag": tag, "children": _contents(element, width)}


def _table(table: Element, width: int) -> Node:
    """A cell that spans others is followed by empty ones."""
    rows: list[list[Element]] = []
    taken_until: dict[int, int] = {}
    for number, row in enumerate(table.find("tr")):
        cells: list[Element] = []
        rows.append(cells)
        for cell in row.find("th", "td"):
            while taken_until.get(len(cells), 0) > number:
                cells.append(Element("td"))
            for extra in range(_number(cell.attributes.get("colspan", ""), _MOST_COLUMNS)):
                taken_until[len(cells)] = number + _number(cell.attributes.get("rowspan", ""), 1000)
                cells.append(Element(cell.tag) if extra else cell)
    columns = max(map(len, rows), default=0)
    if not 0 < columns <= _MOST_COLUMNS:
        lines = (" | ".join(cell.text for cell in cells) for cells in rows)
        return {"tag": "pre", "text": "\n".join(lines), "language": ""}
    width = max(width // columns, 10)
    return {
        "tag": "table",
        "caption": "".join(caption.text for caption in table.find("caption")),
        "columns": columns,
        "headed": len(rows) > 1 and all(cell.tag == "th" for cell in rows[0]),
        "cells": [
            {"align": cell.attributes.get("align", ""), "children": _contents(cell, width)}
            for cells in rows
            for cell in cells + [Element("td")] * (columns - len(cells))
        ],
    }


def _number(text: str, most: int) -> int:
    return min(max(int(text), 1), most) if re.fullmatch("[0-9]{1,9}", text) else 1


if __name__ == "__main__":
    sys.stdout.buffer.write(make(*sys.stdin.buffer.read().decode().split("\n", 1)))
