"""Paths in the user's checkouts, moved to the same place in a worktree."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Relocation:
    checkouts: tuple[Path, ...]
    worktree: Path
    #: Dalang's home, which may lie inside a checkout and is no part of it.
    home: Path

    def inside(self, path: Path | str) -> Path | None:
        """Its name within a checkout, even if it gets there through a link."""
        for form in (Path(os.path.normpath(path)), Path(os.path.realpath(path))):
            if form.is_relative_to(self.home):
                continue
            for checkout in self._innermost_first:
                if form.is_relative_to(checkout) and self._belongs(checkout, form):
                    return form.relative_to(checkout)
        return None

    def path(self, path: Path | str) -> Path:
        name = self.inside(path)
        return Path(path) if name is None else self.worktree / name

    def text(self, text: str) -> str:
        """Wherever they stand: in a list, an option, an address or a program."""
        return self._pattern.sub(self._moved, text)

    def value(self, value: str) -> str:
        """That of a variable, whose parts may also name a checkout by way of a link."""
        parts = self.text(value).split(os.pathsep)
        return os.pathsep.join(
            str(self.path(part)) if _is_path(part) and self.inside(part) is not None else part
            for part in parts
        )

    def named_in(self, text: str) -> list[Path]:
        found = (Path(match[0]) for match in self._pattern.finditer(text))
        return [path for path in found if self.inside(path) is not None]

    def _moved(self, found: re.Match[str]) -> str:
        if self.inside(found[0]) is None:
            return found[0]
        return f"{self.worktree}{found['rest']}"

    def _belongs(self, checkout: Path, path: Path) -> bool:
        """A repository of dotfiles has all of the user's folders in it, and owns only a few."""
        if not self._users_home.is_relative_to(checkout):
            return True
        return path != checkout and (self.worktree / path.relative_to(checkout)).exists()

    @cached_property
    def _users_home(self) -> Path:
        return Path.home().resolve()

    @cached_property
    def _innermost_first(self) -> list[Path]:
        return sorted(self.checkouts, key=lambda checkout: -len(checkout.parts))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        roots = "|".join(re.escape(str(checkout)) for checkout in self._innermost_first) or "(?!)"
        # `-I/code/shop` names it; `/old/code/shop` and `/code/shop-2` do not.
        before = r"(?:(?<![\w.~-])|(?<=-[A-Za-z]))"
        return re.compile(rf"{before}(?:{roots})(?![\w.+@~-])(?P<rest>(?:/[^\s:;,'\"`)&|<>]*)?)")


def _is_path(text: str) -> bool:
    return text.startswith("/") and len(text) < 4096
