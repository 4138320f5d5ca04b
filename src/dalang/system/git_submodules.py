import os

from dalang.system.git import Git


async def declared_submodules(git: Git, commit: str) -> dict[str, str]:
    """By path, the address of each submodule in `.gitmodules`. No commit means the index."""
    listing = await git.attempt("config", "--blob", f"{commit}:.gitmodules", "--list", "-z")
    values = dict(item.partition("\n")[::2] for item in os.fsdecode(listing.stdout).split("\0"))
    names = (key.removesuffix(".path") for key in values if key.endswith(".path"))
    return {values[f"{n}.path"]: values[f"{n}.url"] for n in names if f"{n}.url" in values}
