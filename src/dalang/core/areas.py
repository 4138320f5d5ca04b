"""What an area says of itself in its `__init__`, so that it can be known without being imported."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

from dalang.core.plugins import Feature, Plugins


@dataclass(frozen=True)
class Use:
    """Rows of a lower area that call for this one: all of a table's, or those with certain values.

    `events` announce a new one, and have a field named like the column.
    """

    table: str
    column: str | None = None
    values: Sequence[str] = ()
    events: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Area:
    package: str
    #: The folders that have a `feature` module, in the order of their contributions. "" is its own.
    features: Sequence[str]
    #: For each table of `config.toml`, the module of its `Section`, relative to the package.
    settings: Mapping[str, str] = field(default_factory=dict)
    #: It is loaded only when something below calls for it, or one of its settings is set.
    is_optional: bool = False
    #: The optional areas that it imports.
    needs: Sequence[str] = ()
    #: Its tables in the database. While it is not loaded, they are empty.
    tables: Sequence[str] = ()
    uses: Sequence[Use] = ()
    #: How the paths of its routes and pages begin. `*` is any one segment.
    paths: Sequence[str] = ()
    #: The environment variables of its settings that do not begin with `DALANG_<TABLE>_`.
    variables: Sequence[str] = ()
    #: The public origin serves some of it.
    is_public: bool = False

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    def serves(self, path: str) -> bool:
        return bool(self._paths.match(path))

    def import_features(self) -> list[Feature]:
        names = (".".join(filter(None, (self.package, name, "feature"))) for name in self.features)
        return [import_module(name).FEATURE for name in names]

    @cached_property
    def _paths(self) -> re.Pattern[str]:
        starts = "|".join(re.escape(path).replace(r"\*", "[^/]+") for path in self.paths)
        return re.compile(f"({starts or '(?!)'})(/|$)")


def plugins_of(areas: Iterable[Area], *more: Feature) -> Plugins:
    """Imports them."""
    return Plugins([*(feature for area in areas for feature in area.import_features()), *more])
