"""What a fresh clone could not follow: links, submodules and Git LFS files that lead nowhere."""

import os
from collections.abc import Mapping
from pathlib import Path

from dalang.system.git import Git
from dalang.system.git_patches import Entry
from dalang.system.git_submodules import declared_submodules
from dalang.work.inspection.findings import Finding, digest
from dalang.work.inspection.work import Work


async def stray_link(work: Work, link: Entry) -> Finding | None:
    """One to a place that every machine has, such as /dev/null, is fine."""
    target = os.fsdecode(await work.git.settled("cat-file", "blob", link.id))
    place = Path(os.path.normpath(Path(link.path).parent / target))
    local = (work.home.root, work.worktree.project.folder, Path.home(), Path("/tmp"))
    if place.parts[:1] != ("..",) and not any(map(place.is_relative_to, local)):
        return None
    return Finding(
        f"link:{digest(link.path, target)}",
        f"{link.path} is a link to {target}, which no other clone has. Remove it, or make it a "
        "relative link within the repository.",
    )


def submodule_key(submodule: Entry) -> str:
    return f"submodule:{digest(submodule.path, submodule.id)}"


async def stray_submodule(work: Work, source: str, submodule: Entry) -> Finding | None:
    """Judged by what a checkout of it has fetched, so that no address of an agent's is called."""
    path = submodule.path
    url = (await declared_submodules(work.git, source)).get(path)
    if url is None or url.startswith("./") or Path(url).is_relative_to(work.home.root):
        return Finding(
            submodule_key(submodule),
            f"{path} is committed as a pointer to a repository that nobody can fetch. To land its "
            "files, remove its .git folder, `git rm --cached` it, and add it again.",
        )
    for checkout in filter(None, (work.checkout, work.worktree.project.folder)):
        if (checkout / path / ".git").exists():
            holders = await Git(checkout).attempt(
                *("-C", path, "for-each-ref", "--count=1", f"--contains={submodule.id}"),
                "refs/remotes",
            )
            if holders.ok and holders.stdout:
                return None
    return Finding(
        submodule_key(submodule),
        f"The submodule {path} is at {submodule.id[:8]}, which its remote is not known to have. "
        "Push that commit, or go back to one that is there.",
    )


def missing_large_files(work: Work, pointers: Mapping[str, str]) -> list[Finding]:
    store = Path(work.worktree.project.git_dir, "lfs", "objects")
    return [
        Finding(
            f"lfs:{oid}",
            f"{path} is a Git LFS pointer, and its content is not in this repository. Add the real "
            "file in its place.",
        )
        for path, oid in pointers.items()
        if not (store / oid[:2] / oid[2:4] / oid).exists()
    ]
