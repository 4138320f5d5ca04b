"""A project's part of a backup: Dalang's refs, and all that it takes to check them out again."""

import re
import shutil
import zipfile
from pathlib import Path

from dalang.system.blocking import Repo

REF_PREFIXES = ("refs/dalang/", "refs/heads/dalang/", "refs/heads/prd/")
GIT_SECONDS = 3600
_LFS_POINTER = re.compile(r"^oid sha256:([0-9a-f]{64})$", re.MULTILINE)
_LARGEST_POINTER = 1024


def add_repository(
    archive: zipfile.ZipFile, project_id: str, repo: Repo, branches: set[str], scratch: Path
) -> bool:
    """Returns whether it has anything of Dalang's. `branches` are those of its tasks."""
    refs = repo.git("for-each-ref", "--format=%(refname)", "refs/heads", *REF_PREFIXES).splitlines()
    named = [ref for ref in refs if not ref.startswith(REF_PREFIXES)]
    has_prefixed = len(named) < len(refs)
    named = [ref for ref in named if ref.removeprefix("refs/heads/") in branches]
    if not (has_prefixed or named):
        return False
    ours = [*(f"--glob={prefix}*" for prefix in REF_PREFIXES), *named]
    bundle, shallow = scratch / "project.bundle", scratch / "shallow"
    shallow.write_text("".join(f"{commit}\n" for commit in _where_history_ends(repo, ours)))
    cut = Repo(repo.root, {"GIT_SHALLOW_FILE": str(shallow)})
    cut.git("bundle", "create", "--quiet", bundle, *ours, timeout=GIT_SECONDS)
    archive.write(bundle, f"bundles/{project_id}.bundle", zipfile.ZIP_STORED)
    archive.write(shallow, f"bundles/{project_id}.shallow")
    for file in _lfs_objects(cut, ours):
        archive.write(file, f"bundles/{project_id}.lfs/{file.name}", zipfile.ZIP_STORED)
    return True


def _where_history_ends(repo: Repo, ours: list[str]) -> set[str]:
    """The commits whose parents stay out of the bundle."""
    shallow = _common_dir(repo) / "shallow"
    ends = set(shallow.read_text().split()) if shallow.exists() else set()
    if repo.attempt("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        # To bundle a partial clone's history would download it. Its remote has that.
        listed = repo.git("rev-list", "--boundary", *ours, "--not", "--remotes").split()
        tips = repo.git("rev-parse", *ours).split()
        ends |= {commit[1:] for commit in listed if commit[0] == "-"} | (set(tips) - set(listed))
    return ends


def _lfs_objects(repo: Repo, ours: list[str]) -> list[Path]:
    """Those on this disk that the refs point at. git holds only the pointers."""
    stored = {file.name: file for file in _lfs_folder(repo).glob("*/*/*")}
    if not stored:
        return []
    small = repo.git(
        *("rev-list", "--objects", "--no-object-names", f"--filter=blob:limit={_LARGEST_POINTER}"),
        *ours,
        timeout=GIT_SECONDS,
    )
    kinds = repo.git("cat-file", "--batch-check", stdin=f"{small}\n", timeout=GIT_SECONDS)
    blobs = "".join(f"{line.split()[0]}\n" for line in kinds.splitlines() if " blob " in line)
    named = _LFS_POINTER.findall(repo.git("cat-file", "--batch", stdin=blobs, timeout=GIT_SECONDS))
    return [stored[name] for name in sorted(stored.keys() & named)]


def restore_objects(repo: Repo, bundle: Path) -> dict[str, str]:
    """Returns the bundle's refs, none of which has been made yet."""
    heads = repo.git("bundle", "unbundle", bundle, timeout=GIT_SECONDS).splitlines()
    if (ends := bundle.with_suffix(".shallow")).exists():
        _mark_shallow(repo, ends.read_text().split())
    for file in bundle.with_suffix(".lfs").glob("*"):
        place = _lfs_folder(repo) / file.name[:2] / file.name[2:4] / file.name
        if not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copyfile(file, place.with_suffix(".part"))).replace(place)
    return {ref: commit for commit, ref in map(str.split, heads)}


def _mark_shallow(repo: Repo, ends: list[str]) -> None:
    """Only where the parents are missing: a full clone stays a full one."""
    shallow = _common_dir(repo) / "shallow"
    known = shallow.read_text().split() if shallow.exists() else []
    orphaned = [commit for commit in ends if commit not in known and _lacks_parent(repo, commit)]
    if orphaned:
        with shallow.open("a") as file:
            file.writelines(f"{commit}\n" for commit in orphaned)


def _lacks_parent(repo: Repo, commit: str) -> bool:
    header = (repo.attempt("cat-file", "commit", commit) or "").partition("\n\n")[0]
    parents = (line.split()[1] for line in header.split("\n") if line.startswith("parent "))
    return any(repo.attempt("cat-file", "-e", parent) is None for parent in parents)


def _common_dir(repo: Repo) -> Path:
    return repo.root / repo.git("rev-parse", "--git-common-dir")


def _lfs_folder(repo: Repo) -> Path:
    return _common_dir(repo) / (repo.attempt("config", "lfs.storage") or "lfs") / "objects"
