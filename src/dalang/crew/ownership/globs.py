"""The ownership file, and which of its globs is the most specific for a path."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from dalang.core.validation import TEXT
from dalang.crew.models import OVERVIEW
from dalang.crew.names import Prefix, prefix_of

FILE = ".dalang/ownership.yaml"
MOST_GLOBS = 5000
_MOST_STARS = 3
_WILD = re.compile(r"\*+|\?|\[[^\]]+\]")


def checked_glob(typed: str) -> str:
    glob = typed.strip().replace("\\", "/")
    glob = glob.removeprefix(".") if glob.startswith("./") else glob
    parts = glob.strip("/").split("/")
    if not all(parts) or {".", ".."} & set(parts) or not glob.isprintable():
        raise ValueError(f"{typed[:80]!r} is no path inside the repository")
    if glob.startswith(("!", "#")) or re.search(r"\{.*,.*\}", glob):
        raise ValueError(f"{typed[:80]!r}: `!` and braces are not understood. List each glob")
    # Matching gets slower with each of these, by a factor of the path's length.
    if max(parts.count("**"), *(part.count("*") for part in parts)) > _MOST_STARS:
        raise ValueError(f"{typed[:80]!r} has more than {_MOST_STARS} stars in one place")
    try:
        compile_glob(glob)
    except (re.error, ValueError):
        raise ValueError(f"{typed[:80]!r} is not a valid glob") from None
    return glob


def _listed(value: object) -> object:
    return [] if not value else [value] if isinstance(value, str) else value


def _by_prefix(owners: object) -> object:
    """`API` and `api-` are one key, so neither may replace the other's globs."""
    if not isinstance(owners, dict):
        return owners or {}
    prefixes = [prefix_of(str(key)) for key in owners]
    if len(set(prefixes)) < len(prefixes):
        raise ValueError(f"{max(prefixes, key=prefixes.count)} is listed twice")
    return dict(zip(prefixes, owners.values(), strict=True))


Glob = Annotated[str, Field(max_length=500), TEXT, AfterValidator(checked_glob)]
Globs = Annotated[list[Glob], Field(max_length=MOST_GLOBS), BeforeValidator(_listed)]


class OwnershipFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    owners: Annotated[dict[Prefix, Globs], Field(max_length=200), BeforeValidator(_by_prefix)] = {}


def compile_glob(glob: str) -> re.Pattern[str]:
    """As in `.gitignore`: a folder covers all in it, and a bare name counts at any depth."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    regex, _ = GitIgnoreBasicPattern.pattern_to_regex(glob)
    return re.compile(regex or "", re.DOTALL)


def _segments(glob: str) -> list[str]:
    parts = glob.strip("/").split("/")
    parts = parts if "/" in glob.rstrip("/") else ["**", *parts]
    return parts[:-1] if parts[-1] == "**" else parts


def _fixed_start(glob: str) -> list[str]:
    return list(takewhile(lambda part: not _WILD.search(part), _segments(glob)))


def specificity(glob: str) -> tuple[int, ...]:
    """The deeper fixed folder wins; then more fixed names, more fixed letters, fewer stars."""
    parts = _segments(glob)
    wild = [part for part in parts if _WILD.search(part) and part != "**"]
    return (
        len(_fixed_start(glob)),
        sum(not _WILD.search(part) for part in parts),
        sum(len(_WILD.sub("", part)) for part in wild),
        len(wild),
        -parts.count("**"),
        -sum(part.count("*") for part in wild),
    )


@dataclass(frozen=True)
class _Rule:
    rank: tuple[int, ...]
    pattern: re.Pattern[str]
    prefix: str


class Owners:
    def __init__(self, globs: Mapping[str, Sequence[str]]) -> None:
        self.globs = {prefix: list(own) for prefix, own in globs.items()}
        # By the folder that a glob starts with, so that a path meets few of them.
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        for prefix, own in globs.items():
            for glob in own:
                rule = _Rule(specificity(glob), compile_glob(glob), prefix)
                self._rules["/".join(_fixed_start(glob))].append(rule)

    def of(self, path: str) -> list[str]:
        """Nobody, its owner, or all whose globs are equally specific."""
        if path.casefold() in (FILE, FILE.partition("/")[0]):
            return [OVERVIEW]  # or a specialist could give itself everything
        for folder in _upwards(path):
            rules = [rule for rule in self._rules.get(folder, ()) if rule.pattern.search(path)]
            if rules:
                best = max(rule.rank for rule in rules)
                return sorted({rule.prefix for rule in rules if rule.rank == best})
        return []


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""
