"""What an installed CLI has: models, skills and MCP servers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ModelInfo:
    name: str
    label: str
    efforts: Sequence[str]  # from least to most
    aliases: Sequence[str] = ()
    is_default: bool = False
    listed: bool = True  # False for one that the CLI takes but does not offer


def all_efforts(models: Sequence[ModelInfo]) -> list[str]:
    """Those of the model that has the most."""
    lists = [list(each.efforts) for each in models]
    return max(lists, key=len) if lists else []


def fitting_effort(models: Sequence[ModelInfo], model: str | None, effort: str) -> str | None:
    """`effort` if the model takes it, else the nearest that it does, else the CLI's default."""
    if not (scale := all_efforts(models)):
        return effort  # the CLI gave no list, so it is the judge
    named = (m for m in models if (model in (m.name, *m.aliases) if model else m.is_default))
    offered = next((each.efforts for each in named), scale)
    if effort in offered:
        return effort
    if effort not in scale:
        return None
    wanted, ranked = scale.index(effort), [level for level in offered if level in scale]
    return min(ranked, key=lambda level: abs(scale.index(level) - wanted), default=None)


@dataclass(frozen=True)
class Skills:
    packages: frozenset[str] = frozenset()
    #: `name` for a skill of the user's own, `package:name` for one of a plugin.
    ids: frozenset[str] = frozenset()


def find_skills(folders: Iterable[Path], plugins: Iterable[tuple[str, Path]]) -> Skills:
    """`folders` hold a user's own skills; `plugins` are the name and root of each enabled one."""
    ids = {name for folder in folders for name in _skill_names(folder, "*")}
    packages = set()
    for package, root in plugins:
        if root.is_dir():
            packages.add(package)
            ids |= {f"{package}:{name}" for name in _skill_names(root / "skills", "*", "*/*")}
    return Skills(frozenset(packages), frozenset(ids))


def cached_plugins(cli_home: Path) -> list[tuple[str, Path]]:
    """Both CLIs keep `plugins/cache/<marketplace>/<name>/<version>`. Gives `name@marketplace`."""
    roots = _visible(cli_home / "plugins" / "cache", "*/*/*")
    return [(f"{root.parent.name}@{root.parents[1].name}", root) for root in roots]


def _skill_names(folder: Path, *depths: str) -> list[str]:
    return [f.parent.name for depth in depths for f in _visible(folder, f"{depth}/SKILL.md")]


def _visible(folder: Path, pattern: str) -> list[Path]:
    return [
        path
        for path in folder.glob(pattern)
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


class Catalog:
    """These defaults are for a program that has none of it."""

    async def models(self) -> list[ModelInfo]:
        """As the installed CLI gives them; empty if it does not. Never calls a model."""
        return []

    def skills(self) -> Skills:
        return Skills()

    def mcp_servers(self, repo: Path | None) -> list[str]:
        """The names of those in the CLI's own settings and in the repository's."""
        return []

    def subagents_in(self, checkout: Path) -> set[str]:
        """The names of the repository's own, where the CLI would prefer those to Dalang's."""
        return set()

    def mcp_registration(self, command: Sequence[str], env: Mapping[str, str]) -> list[str]:
        """What to run to add `dalang mcp` to the user's own settings. Empty if it has none."""
        return []

    def mcp_removal(self) -> list[str]:
        return []
