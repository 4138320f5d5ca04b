"""The user's Python packages as a worktree sees them: their editable installs lead to it."""

import json
import os
import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from dalang.runs.worktrees.environment.generated import entries
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.runs.worktrees.environment.survey import Survey
from dalang.system.plain_files import read_plain

_LARGEST_RECORD = 16 * 1024 * 1024
_SETUP_NAME = re.compile(r"^\s*name\s*=\s*['\"]?([\w.-]+)['\"]?,?\s*$", re.MULTILINE)


@dataclass
class Packages:
    #: A folder to give `site.addsitedir`. It reads the user's packages where they are.
    files: dict[str, str | Path] = field(default_factory=dict)
    #: The project's own packages that are installed as copies. The worktree does not see them.
    copies: list[str] = field(default_factory=list)
    #: The commands that came with those copies.
    programs: set[str] = field(default_factory=set)


def own_names(worktree: Path, survey: Survey) -> set[str]:
    """What the repository's packages are called, at its top or one folder down."""
    names = []
    for folder in survey.with_file("pyproject.toml", "setup.cfg", "setup.py"):
        if len(folder.parts) > 1:
            continue  # deeper ones may be examples or fixtures that are named after a dependency
        with suppress(ValueError, AttributeError):
            table = tomllib.loads(_text(worktree / folder / "pyproject.toml"))
            for section in (table.get("project", {}), table.get("tool", {}).get("poetry", {})):
                names.append(section.get("name"))
        for script in ("setup.cfg", "setup.py"):
            names += _SETUP_NAME.findall(_text(worktree / folder / script))[:1]
    return {_canonical(name) for name in names if isinstance(name, str)}


def inherit(sites: Sequence[Path], moved: Relocation, own: Collection[str]) -> Packages:
    packages = Packages()
    for number, site in enumerate(site for site in sites if site.is_dir()):
        _add_site(packages, f"{number:02}", site, moved, own)
    return packages


def _add_site(
    packages: Packages, label: str, site: Path, moved: Relocation, own: Collection[str]
) -> None:
    """Python reads `.pth` files only in a site folder, and here `site` is a plain entry."""
    listed = entries(site)
    startup = {
        e.name: _text(e.path) for e in listed if e.name.endswith(".pth") and e.name[0] != "."
    }
    imported = set(re.findall(r"\w+", " ".join(startup.values())))
    changed: dict[str, str | Path | None] = {}
    for entry in listed:
        if entry.name.endswith(".py") and entry.name[:-3] in imported:  # an import hook
            if (text := moved.text(before := _text(entry.path))) != before:
                packages.files.setdefault(entry.name, text)
        elif entry.is_symlink() and (target := _link_in_worktree(site, entry.path, moved)):
            changed[entry.name] = target
        elif entry.name.endswith(".egg-link"):
            changed[entry.name] = None  # pip would follow it, and uninstall from the checkout
        elif held := _files_of_copy(Path(entry.path), moved, own):
            packages.copies.append(entry.name.partition("-")[0])
            packages.programs |= programs_among(held)
            changed |= dict.fromkeys([entry.name, *(n for n in held if not n.startswith(".."))])
    place = str(site)
    if changed:
        place = f"view-{label}"
        packages.files |= {f"{place}/{k}": v for k, v in _view(site, changed).items()}
    packages.files[f"{label}.pth"] = f"{place}\n"
    for name, text in startup.items():
        lines = (_startup_line(line, site, moved) for line in text.splitlines())
        packages.files[f"{label}_{name}"] = "".join(f"{line}\n" for line in lines)


def _startup_line(line: str, site: Path, moved: Relocation) -> str:
    if not line.strip() or line.startswith(("#", "import ", "import\t")):
        return moved.text(line)
    path = Path(os.path.normpath(site / line.rstrip()))
    return str(path if path.is_relative_to(site) else moved.path(path))


def _link_in_worktree(site: Path, link: str, moved: Relocation) -> Path | None:
    target = Path(os.path.realpath(link))
    if target.is_relative_to(site.resolve()) or moved.inside(target) is None:
        return None
    return moved.path(target)


def _view(site: Path, changed: dict[str, str | Path | None]) -> dict[str, str | Path]:
    """A link to all else that `site` holds. A folder with a change in it is opened up."""
    view: dict[str, str | Path] = {}
    for entry in entries(site):
        start = f"{entry.name}/"
        if entry.name in changed:
            if (target := changed[entry.name]) is not None:
                view[entry.name] = target
        elif within := {k[len(start) :]: v for k, v in changed.items() if k.startswith(start)}:
            if entry.name != "__pycache__":
                view |= {start + k: v for k, v in _view(Path(entry.path), within).items()}
        else:
            view[entry.name] = Path(entry.path)
    return view


def copies_in(site: Path, moved: Relocation) -> list[str]:
    """The files that were installed there from a checkout, by their paths from `site`."""
    origins = site.glob("*.dist-info/direct_url.json")
    return [name for origin in origins for name in _files_of_copy(origin.parent, moved, ())]


def programs_among(files: Collection[str]) -> set[str]:
    return {Path(name).name for name in files if re.fullmatch(r"(\.\./)+bin/[^/]+", name)}


def _files_of_copy(metadata: Path, moved: Relocation, own: Collection[str]) -> list[str]:
    """Nothing, unless it is one of the repository's packages and is not installed as editable."""
    if metadata.suffix not in (".dist-info", ".egg-info"):
        return []
    is_own = _canonical(metadata.stem.partition("-")[0]) in own
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        origin = json.loads(_text(metadata / "direct_url.json"))
        address = urlsplit(origin["url"])
        if address.scheme == "file" and "dir_info" in origin:
            is_ours = moved.inside(unquote(address.path)) is not None
            if is_ours and origin["dir_info"].get("editable"):
                return []
            is_own |= is_ours
    if not is_own:
        return []
    record = _text(metadata / "RECORD", _LARGEST_RECORD).splitlines()
    names = [line.rsplit(",", 2)[0] for line in record]
    names = names or _text(metadata / "top_level.txt").split()
    names = [name for name in names if not name.startswith(("/", f"{metadata.name}/"))]
    if any(moved.named_in(_text(metadata.parent / n)) for n in names if n.endswith(".pth")):
        return []  # editable, from an installer that does not say so
    return [name for name in names if not (metadata.parent / name).is_symlink()]


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _text(file: Path | str, largest: int = 1024 * 1024) -> str:
    return os.fsdecode(read_plain(Path(file), largest, follow=True))
