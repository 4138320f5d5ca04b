"""A commit that changes one file, made without any checkout."""

import tempfile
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
