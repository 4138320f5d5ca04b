"""The folders in which the user works on a project."""

from pathlib import Path

from dalang.base.projects.models import Project
from dalang.core.home import Home
from dalang.system.git import Git


async def own_checkouts(home: Home, project: Project) -> list[Path]:
    """The one that `copy` takes from comes first. A bare repository may have none."""
    listed = [Path(project.path)]
    if Path(project.git_dir, "worktrees").is_dir():
        listed += [checkout.path for checkout in await project.git.checkouts()]
    found = dict.fromkeys(path.resolve() for path in [project.folder, *listed])
    return [p for p in found if not p.is_relative_to(home.root) and (p / ".git").exists()]


async def checkout_at(folder: Path) -> Path | None:
    """The top of the checkout that a folder is in."""
    top = await Git(folder, search_upward=True).attempt("rev-parse", "--show-toplevel")
    return Path(top.text).resolve() if top.ok and top.text else None


async def ignored_in(checkout: Path) -> list[str]:
    """A folder that is wholly ignored counts as one, and ends in a slash."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return await Git(checkout).fields(*listing)
