"""For `verify`, the work is mounted over the user's checkouts, so any path into one leads to it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from dalang.runs.worktrees.environment.build import Environment
from dalang.runs.worktrees.environment.generated import entries
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.runs.worktrees.environment.tools import package_links
from dalang.system.git_snapshot import own_dir

#: bubblewrap takes only so many arguments, and slows with each mount.
MOST_MOUNTS = 1000


def is_settings(path: Path) -> bool:
    return path.name.startswith(".env") or path.suffix in (".env", ".key", ".pem")


def over_checkouts(
    environment: Environment, git_dir: Path, settings: Iterable[Path]
) -> dict[Path, Path | None]:
    """What to show at each place; None is an empty folder. Nothing, where it cannot be done.

    There remain git, the user's Pythons, what the worktree links to, and the `settings` it lacks.
    """
    moved = environment.moved
    if any(Path.home().resolve().is_relative_to(checkout) for checkout in moved.checkouts):
        return {}  # a repository of dotfiles, which has all of the user's tools in it
    kept = {moved.home, git_dir, *_borrowed(environment)}
    kept |= {file for file in settings if file.is_file() and not _is_own(moved, file)}
    for python in (layer.python for layer in environment.layers):
        kept |= {python.prefix, python.base_prefix}
    kept |= {checkout / ".git" for checkout in moved.checkouts if (checkout / ".git").is_dir()}
    kept |= {Path(os.path.realpath(path)) for path in kept}
    kept = {p for p in kept if os.path.lexists(p) and set(p.parents) & set(moved.checkouts)}
    places = {path: path for path in kept if kept.isdisjoint(path.parents)}
    places |= dict.fromkeys(moved.checkouts, moved.worktree)
    shown = _opened_up(places) | _git_state(moved)
    return shown if len(shown) <= MOST_MOUNTS else {}


def _git_state(moved: Relocation) -> dict[Path, Path | None]:
    """So that `git -C CHECKOUT` describes the files that are seen there."""
    own = own_dir(moved.worktree)
    files = (each / ".git" / name for each in moved.checkouts for name in ("HEAD", "index"))
    return {file: own / file.name for file in files if file.is_file() and not file.is_symlink()}


def still_seen(paths: Iterable[Path], shown: Mapping[Path, Path | None]) -> Iterator[Path]:
    for path in paths:
        place = next((each for each in (path, *path.parents) if each in shown), None)
        if place is None or shown[place] == place:
            yield path


def links_to_checkouts(environment: Environment) -> Iterator[tuple[Path, Path, bool]]:
    """Each with its target, and whether the worktree has its own version of that."""
    moved, survey = environment.moved, environment.survey
    listed = (entry for folder in survey.folders for entry in entries(moved.worktree / folder))
    links = [Path(entry.path) for entry in listed if entry.is_symlink()]
    for folder in survey.with_file("node_modules"):
        links += package_links(moved.worktree / folder / "node_modules")
    for link in links:
        if moved.inside(target := Path(os.path.realpath(link))) is not None:
            yield link, target, _is_own(moved, target)


def _is_own(moved: Relocation, theirs: Path) -> bool:
    own = Path(os.path.realpath(moved.path(theirs)))
    return own.exists() and own.is_relative_to(moved.worktree)


def _borrowed(environment: Environment) -> Iterator[Path]:
    for _, target, has_its_own in links_to_checkouts(environment):
        if not has_its_own:
            # A package needs those beside it.
            around = (each for each in reversed(target.parents) if each.name == "node_modules")
            yield next(around, target)


def _opened_up(places: Mapping[Path, Path]) -> dict[Path, Path | None]:
    """A mount inside another would need a file to be made in the worktree to mount it on.

    So each folder on the way to one is put together from its entries.
    """
    on_the_way = {parent for place in places for parent in place.parents}
    shown: dict[Path, Path | None] = {}
    queue = list(places.items())
    for place, source in queue:
        if place == source or place not in on_the_way:
            shown[place] = source
            continue
        shown[place] = None
        names = (entry.name for entry in entries(source) if place / entry.name not in places)
        queue += [(place / name, source / name) for name in names]
    return shown
