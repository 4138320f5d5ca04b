"""The methods, as data in `catalog.toml`."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dalang.core.errors import InvalidInput

DEFAULT = "plain"


@dataclass(frozen=True)
class Method:
    id: str
    title: str
    description: str
    spec_folder: str
    plan_folder: str
    #: By phase.
    skills: dict[str, list[str]] = field(default_factory=dict)
    #: For the end of every flow that writes code.
    exit_skills: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    install: dict[str, list[str]] = field(default_factory=dict)

    @property
    def all_skills(self) -> list[str]:
        in_phases = [skill for skills in self.skills.values() for skill in skills]
        return list(dict.fromkeys([*in_phases, *self.exit_skills]))


@cache
def methods() -> dict[str, Method]:
    tables = tomllib.loads(Path(__file__).with_name("catalog.toml").read_text(encoding="utf-8"))
    return {name: Method(name, **table) for name, table in tables.items()}


def method_named(typed: str) -> Method:
    if method := methods().get(typed):
        return method
    raise InvalidInput(
        f"There is no method {typed[:100]!r}. Choose one of {', '.join(methods())}.",
        code="unknown_method",
    )


def first_known(*ids: str | None) -> Method:
    """An id that the catalog lacks, perhaps from another version, gives way to the next."""
    known = methods()
    return next((known[each] for each in ids if each in known and each), known[DEFAULT])
