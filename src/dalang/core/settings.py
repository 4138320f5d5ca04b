"""The home's `config.toml`. A value comes from there, else the environment, else its default."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from dalang.core.areas import Area
from dalang.core.errors import InvalidInput
from dalang.core.events import Event
from dalang.core.home import Home, write_private
from dalang.core.logs import log
from dalang.core.validation import describe
from dalang.core.vault import seal_for_file, unseal_from_file

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

LARGEST_FILE = 256 * 1024
Origin = Literal["config", "environment", "default"]


class BrokenConfig(InvalidInput):
    code = "broken_config"


class Section(BaseModel):
    """One table of the file. A feature declares its own, and its area names it.

    The value of a field with `repr=False` is a secret: it is never shown, and is stored sealed.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)
    table: ClassVar[str]
    #: Keys whose environment variable has a name of its own.
    variables: ClassVar[Mapping[str, str]] = {}
    #: For a table that guards something: no agent token can change it. Nor any secret.
    login_only: ClassVar[bool] = False

    def check(self, key: str, settings: "Settings") -> None:
        """Raises if the value that is about to be stored names something that does not exist.

        A file is not held to this when it is read: a name that has gone must stop nothing else.
        """

    @classmethod
    def is_login_only(cls, key: str) -> bool:
        return cls.login_only or key in cls.secrets()

    @classmethod
    def secrets(cls) -> set[str]:
        return {key for key, field in cls.model_fields.items() if not field.repr}

    @classmethod
    def variable(cls, key: str) -> str:
        return cls.variables.get(key) or f"DALANG_{cls.table}_{key}".upper()


class Change(NamedTuple):
    section: type[Section]
    key: str
    #: None removes the stored value.
    value: object
    #: With this, the value is in the table `[<section>.<entry>]`.
    entry: str | None = None


class SettingChanged(Event):
    type = "setting.changed"
    key: str


S = TypeVar("S", bound=Section)


def sections_of(*areas: Area) -> list[type[Section]]:
    """Imports their settings' modules, and none of their features."""
    return [
        found
        for area in areas
        for table, module in area.settings.items()
        for found in vars(import_module(module, area.package)).values()
        if isinstance(found, type) and vars(found).get("table") == table
    ]


def parse_toml(content: bytes, source: str) -> dict[str, Any]:
    if len(content) > LARGEST_FILE:
        raise BrokenConfig(f"{source} is larger than {LARGEST_FILE // 1024} KiB.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BrokenConfig(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BrokenConfig(f"{source} is not valid TOML: {error}. Correct that line.") from None


def fold_keys(table: Mapping[str, Any], source: str) -> dict[str, Any]:
    """Read `Verify-Timeout` as `verify_timeout`."""
    folded: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name in folded:
            raise BrokenConfig(f"{source} sets {name} twice, in different spellings. Remove one.")
        folded[name] = value
    return folded


class Settings:
    """Follows the file as it changes, so that no setting but the address needs a restart."""

    def __init__(self, path: Path, areas: Sequence[Area]) -> None:
        self.path, self._areas, self._home = path, areas, Home(path.parent)
        #: Set by `serve --production`, so that no change of a setting can end it.
        self.production = False
        self._stamp = self._file_stamp()
        self._stored, self._values = self._parse(self._content())
        self._problem: BrokenConfig | None = None

    def of(self, section: type[S]) -> S:
        """The last good values: a half-saved file must not stop work in progress."""
        self._refresh()
        return cast(S, self._values.get(section) or section())

    def switched_on(self, areas: Sequence[Area]) -> list[Area]:
        """Those that are not optional, or have something set in the file or the environment."""
        self._refresh()
        return [
            a for a in areas if not (a.is_optional and self._stored.keys().isdisjoint(a.settings))
        ]

    def problem(self) -> BrokenConfig | None:
        self._refresh()
        return self._problem

    def origin(self, section: type[Section], key: str) -> Origin:
        self._refresh()
        if key in self._stored.get(section.table, {}):
            return "config"
        return "environment" if section.variable(key) in os.environ else "default"

    def store(
        self, section: type[Section], key: str, value: object, *, entry: str | None = None
    ) -> None:
        """Set one value, or remove it with None. See `Change`."""
        self.store_all([Change(section, key, value, entry)])

    def store_all(self, changes: Sequence[Change]) -> None:
        """All of them or none. The file keeps its comments and layout."""
        import tomlkit

        if not changes:
            return
        if problem := self.problem():
            raise problem
        document = tomlkit.parse(self._content().decode("utf-8-sig"))
        for change in changes:
            self._apply(document, change)
        try:
            content = tomlkit.dumps(document).encode()
        except UnicodeEncodeError:
            keys = " or ".join(f"{change.section.table}.{change.key}" for change in changes)
            raise InvalidInput(f"{keys} is not text. Nothing was changed.") from None
        _, values = self._parse(content, "Nothing was changed.")
        for change in changes:
            if change.value is not None:
                values[change.section].check(change.key, self)
        write_private(self.path.resolve(), content)

    def _apply(self, document: "TOMLDocument", change: Change) -> None:
        import tomlkit
        from tomlkit.exceptions import ConvertError

        section, key, value, entry = change
        table = document.setdefault(_spelling(document, section.table), tomlkit.table())
        if entry:
            table = table.setdefault(entry, tomlkit.table())
        if isinstance(value, str) and value and key in section.secrets():
            value = seal_for_file(self._home, value)
        if value is None:
            table.pop(_spelling(table, key), None)
        else:
            try:
                table[_spelling(table, key)] = value
            except ConvertError:
                raise InvalidInput(
                    f"{section.table}.{key} cannot have null inside it. Nothing was changed."
                ) from None

    def _content(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(LARGEST_FILE + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise BrokenConfig(f"Cannot read {self.path}: {error.strerror}.") from None

    def _file_stamp(self) -> tuple[int, int, int] | None:
        try:
            found = self.path.stat()
        except OSError:
            return None
        return found.st_ino, found.st_mtime_ns, found.st_size

    def _refresh(self) -> None:
        if (stamp := self._file_stamp()) == self._stamp:
            return
        try:
            self._stored, self._values = self._parse(self._content())
            self._problem = None
        except BrokenConfig as problem:
            self._problem = problem
            log.warning("config_broken", extra={"problem": problem.message})
        self._stamp = stamp

    def _parse(
        self, content: bytes, remedy: str = ""
    ) -> tuple[dict[str, Any], dict[type[Section], Section]]:
        source = str(self.path)
        stored = fold_keys(parse_toml(content, source), source)
        known = sorted(table for area in self._areas for table in area.settings)
        for name, table in stored.items():
            if name not in known or not isinstance(table, dict):
                tables = ", ".join(f"[{table}]" for table in known)
                raise BrokenConfig(f"{source}: {name!r} is not one of its tables: {tables}.")
        values: dict[type[Section], Section] = {}
        for section in sections_of(*(area for area in self._areas if _is_on(area, stored))):
            table = stored.get(section.table, {})
            if section.model_config.get("extra") != "allow":  # else the keys are names
                table = stored[section.table] = fold_keys(table, source)
            self._unseal(section, table)
            inherited = {
                key: os.environ[section.variable(key)]
                for key in section.model_fields
                if section.variable(key) in os.environ and key not in table
            }
            try:
                values[section] = section.model_validate(inherited | table)
            except ValidationError as error:
                where = " or ".join([source, *map(section.variable, inherited)])
                cause = describe(error.errors(), section.table)
                raise BrokenConfig(f"{cause} {remedy or f'Correct it in {where}.'}") from None
        return stored, values

    def _unseal(self, section: type[Section], table: dict[str, Any]) -> None:
        for key in section.secrets():
            if isinstance(table.get(key), str):
                table[key] = unseal_from_file(self._home, table[key])
                if table[key] is None:
                    del table[key]
                    log.warning("secret_unreadable", extra={"key": f"{section.table}.{key}"})


def _is_on(area: Area, stored: Mapping[str, Any]) -> bool:
    starts = tuple(f"DALANG_{table}_".upper() for table in area.settings)
    return (
        not area.is_optional
        or any(table in stored for table in area.settings)
        or any(name.startswith(starts) or name in area.variables for name in os.environ)
    )


def _spelling(table: Mapping[str, Any], name: str) -> str:
    return next((key for key in table if name in fold_keys({key: None}, "")), name)
