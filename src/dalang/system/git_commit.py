"""Commits that are made without any checkout."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dalang.system.git import Git


async def commit_file(git: Git, parent: str, path: str, text: str, message: str) -> str:
    blob = await git.text("hash-object", "-w", "--stdin", stdin=text.encode())
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        await git.run("read-tree", parent, env=index)
        await git.run("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", env=index)
        tree = (await git.run("write-tree", env=index)).text
    arguments = ("commit-tree", "--no-gpg-sign", "-p", parent, tree)
    return (await git.run(*arguments, stdin=message.encode(), env=await git.identity())).text


async def loose_commit(git: Git, tree_of: str, *parents: str, message: str = "Scratch") -> str:
    """The files of one commit, with other parents."""
    made = await git.run(
        *("commit-tree", "--no-gpg-sign", f"{tree_of}^{{tree}}"),
        *(word for parent in parents for word in ("-p", parent)),
        stdin=message.encode(),
        env=await git.identity(),
    )
    return made.text


async def with_files_of(git: Git, tree: str, source: str, paths: Sequence[str]) -> str:
    """A tree in which these paths are as in `source`, or absent if that lacks them."""
    if not paths:
        return tree
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index")), "GIT_LITERAL_PATHSPECS": "1"}
        await git.run("read-tree", tree, env=index)
        await git.run(
            *("reset", "--quiet", source, "--pathspec-from-file=-", "--pathspec-file-nul"),
            stdin=os.fsencode("\0".join(paths)),
            env=index,
        )
        return (await git.run("write-tree", env=index)).text
