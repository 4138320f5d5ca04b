"""Which documents a reader gets to from the index. It blocks, and needs no server."""

import hashlib
import posixpath
import re
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from dalang.base.markdown.names import is_markdown
from dalang.work.docs import shelf

#: The links of each text that was parsed, by its digest. Parsing is the slow part.
KnownLinks = dict[bytes, list[str]]
_MOST_BROKEN = 1000
_FOLDER_PAGES = ("README.md", "readme.md", "Readme.md", "index.md")


@dataclass(frozen=True)
class BrokenLink:
    path: str
    target: str


@dataclass(frozen=True)
class Coverage:
    index: str | None
    total: int
    percent: float
    linked: list[str]
    unlinked: list[str]
    #: From a linked document to one that does not exist.
    broken: list[BrokenLink]


def measure(checkout: Path, files: list[str], index: str | None, known: KnownLinks) -> Coverage:
    """`files` is all that git lists. A chosen index that is missing covers nothing."""
    documents = [path for path in shelf.documents_among(files) if shelf.read(checkout, path)]
    present = {path for path in files if is_markdown(path) and (checkout / path).exists()}
    index = index or shelf.usual_index(documents)
    queue = deque([index] if index and index in present else [])
    reached, broken = set(queue), list[BrokenLink]()
    while queue:
        file = shelf.read(checkout, path := queue.popleft())
        for target in targets_of(path, (file and file.text) or "", present, known):
            if target not in present:
                broken.append(BrokenLink(path, target))
            elif target not in reached:
                reached.add(target)
                queue.append(target)
    linked = [path for path in documents if path in reached]
    # Rounded down, so that 100 means all.
    percent = 1000 * len(linked) // len(documents) / 10 if documents else 0.0
    unlinked = [path for path in documents if path not in reached]
    return Coverage(index, len(documents), percent, linked, unlinked, broken[:_MOST_BROKEN])


def targets_of(path: str, text: str, present: Collection[str], known: KnownLinks) -> list[str]:
    """The documents that a text links to. A folder stands for its README."""
    found = []
    for address in _links(text, known):
        place = unquote(re.split("[?#]", address)[0])
        if not place or re.match(r"[a-zA-Z][\w+.-]*:|//", address):
            continue
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), place)).lstrip("/")
        pages = (posixpath.normpath(posixpath.join(target, name)) for name in _FOLDER_PAGES)
        found.append(next((page for page in pages if page in present), target))
    return [target for target in dict.fromkeys(found) if is_markdown(target)]


def _links(text: str, known: KnownLinks) -> list[str]:
    """Exactly those that the preview shows, so none in code or in a comment."""
    from dalang.base.markdown.rendering import to_html
    from dalang.base.markdown.tree import parse

    if not re.search(r"\][(:]|<[aA]\s", text):
        return []
    digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
    if (links := known.get(digest)) is None:
        if len(known) > 2 * shelf.MOST_DOCUMENTS:
            known.clear()
        anchors = parse(to_html(text)).find("a")
        known[digest] = links = [each.attributes.get("href", "").strip() for each in anchors]
    return links
