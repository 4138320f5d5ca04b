"""Real servers beside a test, on loopback only."""

from contextlib import contextmanager

from tests.support.programs import started


@contextmanager
def running(command, folder, port=None, **env):
    """Yields its log, once it listens on `port`."""
    with started(command, folder, **env) as program:
        if port:
            program.address(port)
        yield program.log


@contextmanager
def desktop(folder, port, size):
    """TigerVNC, which is an X server too. Yields its DISPLAY."""
    options = ["-rfbport", port, "-localhost", "-SecurityTypes", "None", "-UseBlacklist=0"]
    with running(["Xtigervnc", f":{port}", "-geometry", size, *options], folder, port):
        yield f":{port}"
