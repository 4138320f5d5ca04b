"""SSH to a server whose key is pinned. The user's own SSH config, keys and agent are never used."""

import asyncio
import base64
import hashlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dalang.core.errors import Conflict
from dalang.core.home import write_private

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection, SSHClientProcess

CONNECT_SECONDS = 15
LONGEST_OUTPUT = 256 * 1024


class SshFailed(Conflict):
    code = "host_unreachable"


class KeyChanged(SshFailed):
    code = "host_key_changed"


class LoginRefused(SshFailed):
    code = "host_login_refused"


@dataclass(frozen=True)
class Target:
    address: str
    port: int
    user: str
    key_file: str
    #: As in `known_hosts`: its type, a space, and the key in base64.
    host_key: str


@dataclass(frozen=True)
class Reply:
    #: None if it was still running at the deadline. Negative for a signal.
    code: int | None
    #: Standard output and standard error, as they came.
    output: str
    #: Bytes that were dropped from the start of a long output.
    left_out: int = 0


def fingerprint(key: str) -> str:
    """As `ssh-keygen -l` prints it."""
    digest = hashlib.sha256(base64.b64decode(key.split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"


def make_key(file: Path) -> None:
    import asyncssh

    file.parent.mkdir(mode=0o700, exist_ok=True)
    write_private(file, asyncssh.generate_private_key("ssh-ed25519", "dalang").export_private_key())


def public_key(file: Path) -> str:
    import asyncssh

    try:
        return asyncssh.read_private_key(file).export_public_key().decode().strip()
    except (OSError, ValueError) as error:
        raise LoginRefused(
            f"Cannot use the key {file}: {getattr(error, 'strerror', error)}. It must be a "
            "private key with no passphrase."
        ) from None


async def offered_key(address: str, port: int) -> str:
    """The key that the server shows. Nothing is sent that names a user."""
    import asyncssh

    with _explained(address, port):
        async with asyncio.timeout(CONNECT_SECONDS):
            key = await asyncssh.get_server_host_key(address, port, config=None)
    if key is None:
        raise SshFailed(f"{address} shows no host key.")
    return " ".join(key.export_public_key().decode().split()[:2])


@asynccontextmanager
async def connect(
    target: Target, password: str | None = None
) -> AsyncIterator["SSHClientConnection"]:
    """The pin is checked before the login, so an impostor gets no password and no signature."""
    import asyncssh

    public_key(Path(target.key_file))  # a bad key file gets an error of its own
    with _explained(target.address, target.port):
        try:
            connection = await asyncssh.connect(
                target.address,
                target.port,
                username=target.user,
                known_hosts=([asyncssh.import_public_key(target.host_key)], [], []),
                client_keys=None if password else [target.key_file],
                password=password,
                config=None,
                agent_path=None,
                gss_host=None,
                x509_trusted_certs=None,
                connect_timeout=CONNECT_SECONDS,
                keepalive_interval=15,
            )
        except asyncssh.PermissionDenied:
            raise LoginRefused(
                f"{target.address} refused the password of {target.user}."
                if password
                else f"{target.address} does not let {target.user} in with Dalang's key. Add the "
                "key to that user's ~/.ssh/authorized_keys."
            ) from None
        except (asyncssh.HostKeyNotVerifiable, asyncssh.KeyExchangeFailed, asyncssh.ConnectionLost):
            # A server that has only keys of another type just hangs up.
            if await offered_key(target.address, target.port) == target.host_key:
                raise
            raise KeyChanged(
                f"The host key of {target.address} has changed, so Dalang did not log in. Either "
                "the server was reinstalled, or someone is posing as it."
            ) from None
    try:
        yield connection
    finally:
        connection.abort()


async def run(
    connection: "SSHClientConnection", command: str, *, timeout: float, stdin: str = ""
) -> Reply:
    import asyncssh

    output, total = b"", 0
    with _explained(*connection.get_extra_info("peername", ("The host", 22))[:2]):
        process: SSHClientProcess[bytes] = await connection.create_process(
            command, encoding=None, stderr=asyncssh.STDOUT
        )
        try:
            with suppress(BrokenPipeError):  # it has ended already
                process.stdin.write(stdin.encode())
                process.stdin.write_eof()
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    while chunk := await process.stdout.read(LONGEST_OUTPUT):
                        output, total = (output + chunk)[-LONGEST_OUTPUT:], total + len(chunk)
                    await process.wait_closed()
                if process.returncode is None:
                    raise SshFailed("The connection ended before the command did.")
        finally:
            with suppress(OSError):
                process.terminate()
            process.close()
    return Reply(process.returncode, output.decode(errors="replace"), total - len(output))


@contextmanager
def _explained(address: str, port: int) -> Iterator[None]:
    import asyncssh

    try:
        yield
    except (OSError, UnicodeError, asyncssh.Error) as error:
        if isinstance(error, ConnectionRefusedError):
            cause = "nothing listens there"
        else:
            words = getattr(error, "strerror", None) or str(error)
            cause = words[:200] or f"no answer in {CONNECT_SECONDS} s"
        raise SshFailed(f"Cannot reach {address}, port {port}: {cause}.") from None
