"""The first process of a run's pane: `keeper.py <launch files' common prefix>`.

It starts the agent as `<prefix>.spec` says, holds a lock on `<prefix>.pid` for as long as it
lives, and adds the agent's exit status to that file. So a server that was away can tell exactly
what happened.
"""

import _signal  # type: ignore[import-not-found]  # `signal` imports enum: 10 ms of every launch
import fcntl
import marshal
import os
import sys

_PR_SET_CHILD_SUBREAPER = 36


def claim(prefix: str) -> int:
    """Only one keeper can ever make this link, so no launch happens twice."""
    mine = f"{prefix}.{os.getpid()}"
    lock = os.open(mine, os.O_WRONLY | os.O_CREAT, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)
    os.write(lock, str(os.getpid()).encode())
    try:
        os.link(mine, f"{prefix}.pid")
    finally:
        os.unlink(mine)
    return lock


def adopt_orphans() -> None:
    """Daemons that the agent starts then stay below us, where Stop finds them."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def become_agent(argv: list[str], cwd: str, env: dict[str, str], stdin: str | None) -> None:
    try:
        _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)  # Python ignores these two for itself
        _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
        os.chdir(cwd)
        if stdin:
            os.dup2(os.open(stdin, os.O_RDONLY), 0)
        os.execvpe(argv[0], argv, {**env, "TERM": os.environ["TERM"], "PWD": cwd})
    except (OSError, ValueError) as error:
        os.write(2, f"Cannot start {argv[0]}: {error}\n".encode())
    os._exit(127)


def main(prefix: str) -> None:
    record = claim(prefix)
    with open(f"{prefix}.spec", "rb") as file:
        spec = marshal.load(file)
    os.unlink(f"{prefix}.spec")  # it holds the user's whole environment
    adopt_orphans()
    agent = os.fork()
    if agent == 0:
        become_agent(**spec)
    for key in (_signal.SIGINT, _signal.SIGQUIT, _signal.SIGTSTP):  # these are the agent's
        _signal.signal(key, _signal.SIG_IGN)
    while (ended := os.wait())[0] != agent:
        pass
    # The file has its disk block already, so this works on a full disk too.
    os.write(record, f" {os.waitstatus_to_exitcode(ended[1])}".encode())


if __name__ == "__main__":
    main(sys.argv[1])
