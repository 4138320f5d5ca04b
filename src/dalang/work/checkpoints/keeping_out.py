"""Keep a task's checkpoint and `wal:` commits out of its landing, should an agent commit them.

The task's own branch is not changed: the merge queue merges a cleaned copy of its commits. The
copy is the same each time, so a second landing of the same task builds on the first.
"""

import os
import re
import tempfile
from pathlib import Path

from dalang.system.git import Git, nul_joined
from dalang.work.checkpoints.wal import TRACES_PATH, WAL_PATH

PRIVATE = (WAL_PATH, TRACES_PATH)
#: As flush.sh words it. Projects with a write-ahead log begin real subjects with `wal:` too.
_FLUSH = re.compile(r"wal: (pause|flush \d{8}T\d{4})\s*")
_IDENTITY = [
    f"GIT_{role}_{field}" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL", "DATE")
]
_FORMAT = ["%H", "%T", "%P", "%B", "%an", "%ae", "%ad", "%cn", "%ce", "%cd"]


async def without_checkpoints(git: Git, onto: str, source: str) -> str:
    listing = await git.fields(
        *("log", "-z", "--reverse", "--topo-order", "--date=raw", "--no-show-signature"),
        *(f"--format={'%x00'.join(_FORMAT)}", f"{onto}..{source}", "--"),
    )
    commits = [listing[at : at + len(_FORMAT)] for at in range(0, len(listing), len(_FORMAT))]
    touching = await git.text("rev-list", "--full-history", f"{onto}..{source}", "--", *PRIVATE)
    if not touching and not any(_FLUSH.fullmatch(commit[3]) for commit in commits):
        return source
    copies: dict[str, str] = {}
    for commit, tree, parent_list, message, *identity in commits:
        parents = parent_list.split()
        new_parents = list(dict.fromkeys(copies.get(parent, parent) for parent in parents))
        new_tree = await _with_targets_version(git, onto, commit, tree)
        is_wal = bool(_FLUSH.fullmatch(message))
        if (new_tree, new_parents, is_wal) == (tree, parents, False):
            continue
        if len(new_parents) == 1 and new_tree == await git.text("rev-parse", f"{new_parents[0]}:"):
            copies[commit] = new_parents[0]  # it held nothing else
            continue
        made = await git.run(
            *("commit-tree", "--no-gpg-sign", *(f for p in new_parents for f in ("-p", p))),
            new_tree,
            stdin=os.fsencode("Save the agent's notes\n" if is_wal else message),
            env=dict(zip(_IDENTITY, identity, strict=True)),
        )
        copies[commit] = made.text
    return copies.get(source, source)


async def _with_targets_version(git: Git, onto: str, commit: str, tree: str) -> str:
    """The tree with the private paths as the target had them, so that they cannot conflict."""
    shared = (await git.attempt("merge-base", onto, commit)).text or onto
    ours, theirs = [await git.fields("ls-tree", "-r", "-z", c, *PRIVATE) for c in (commit, shared)]
    if ours == theirs:
        return tree
    removals = ["0" + entry[entry.index(" ") :] for entry in ours]  # mode 0 removes
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        await git.run("read-tree", tree, env=index)
        entries = nul_joined(removals + theirs)
        await git.run("update-index", "-z", "--index-info", stdin=entries, env=index)
        return (await git.run("write-tree", env=index)).text
