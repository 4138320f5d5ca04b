"""The documents of a checkout. These functions block, and need no server."""

import posixpath
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from dalang.base.markdown.names import is_markdown
from dalang.core.errors import NotFound, TooLarge
from dalang.system.git import printable
from dalang.system.git_files import FileContent, read_in

MOST_DOCUMENTS = 20_000
USUAL_INDEXES = ("docs/README.md", "internal/docs/README.md", "README.md")
#: Tracked files, and new ones that are not ignored.
LISTING = ("--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_FENCED = re.compile(r"^(```|~~~).*?(^\1|\Z)", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^#{1,2}[ \t]+(.+)|^(\w.*)\n=+$", re.MULTILINE)
_MARKUP = re.compile(r"(!\[[^\]]*)?\]\([^)]*\)|[\[\]`*]")


def documents_among(files: Iterable[str]) -> list[str]:
    """Folders that begin with a dot hold tools' files. Each folder's README comes first."""
    found = {
        path
        for path in files
        if is_markdown(path) and not re.search(r"(^|/)\.[^/]*/", path) and printable(path) == path
    }
    if len(found) > MOST_DOCUMENTS:
        raise TooLarge(
            f"The repository has {len(found):,} Markdown files; the limit is {MOST_DOCUMENTS:,}. "
            "Add generated and vendored ones to .gitignore."
        )
    return sorted(found, key=_place)


def _place(path: str) -> tuple[list[str], bool, str, str]:
    folder, name = posixpath.split(path.casefold())
    return folder.split("/"), not name.startswith("readme."), name, path


def usual_index(documents: Collection[str]) -> str | None:
    spelt = {path.casefold(): path for path in documents}
    return next((spelt[name] for name in map(str.casefold, USUAL_INDEXES) if name in spelt), None)


def read(checkout: Path, path: str) -> FileContent | None:
    """None for one that git lists, but that has been deleted."""
    try:
        return read_in(checkout, path)
    except NotFound:
        return None


def title_of(file: FileContent) -> str:
    start = _FENCED.sub("", _FRONT_MATTER.sub("", (file.text or "")[:4000]))
    found = _TITLE.search(start)
    words = _MARKUP.sub("", found[1] or found[2]) if found else ""
    return words.strip("# \t")[:200] or posixpath.basename(file.path)
