"""The kept files, as a tar inside the zip: they have links, modes and empty folders."""

import os
import shutil
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

MEMBER = "kept.tar"


def add_kept(archive: zipfile.ZipFile, tops: Iterable[Path]) -> list[str]:
    """Returns a warning for each file that could not be read."""
    warnings = []
    with (
        archive.open(MEMBER, "w", force_zip64=True) as member,
        tarfile.open(fileobj=member, mode="w|") as packed,
    ):
        for path, name in chain.from_iterable(map(_below, tops)):
            try:
                with suppress(FileNotFoundError):  # given back or expired meanwhile
                    packed.add(path, name, recursive=False)
            except PermissionError:
                warnings.append(f"{path} cannot be read, so it is left out.")
    return warnings


def _below(top: Path) -> Iterator[tuple[Path, Path]]:
    for folder, folders, files in os.walk(top):
        paths = (Path(folder, name) for name in (*folders, *files))
        yield from ((path, path.relative_to(top)) for path in paths)


def unpack_kept(archive: zipfile.ZipFile, target: Path) -> None:
    """No name may lead out of the target, so links are made last."""
    if MEMBER not in archive.namelist():
        return
    links: dict[Path, str] = {}
    target.mkdir(mode=0o700, exist_ok=True)
    with archive.open(MEMBER) as member, tarfile.open(fileobj=member, mode="r|") as packed:
        for entry in packed:
            place = _inside(target, entry.name)
            if entry.isdir():
                place.mkdir(exist_ok=True)
            elif entry.issym():
                links[place] = entry.linkname
            elif entry.islnk():
                os.link(_inside(target, entry.linkname), place)
            elif content := packed.extractfile(entry):
                with place.open("xb") as file:
                    shutil.copyfileobj(content, file)
                place.chmod(entry.mode & 0o777)
                os.utime(place, (entry.mtime, entry.mtime))
    for place, leads_to in links.items():
        _inside(target, str(place.relative_to(target))).symlink_to(leads_to)


def _inside(target: Path, name: str) -> Path:
    place = target / name
    if place.name == ".." or not place.parent.resolve().is_relative_to(target.resolve()):
        raise ValueError(f"{name[:200]!r} leads out of the home")
    return place
