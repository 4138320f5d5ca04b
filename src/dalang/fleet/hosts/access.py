"""Getting in for the first time: trusting the host's key, and giving the host ours."""

import shlex

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.fleet.hosts import health, remote, service
from dalang.fleet.hosts.schemas import HostLoginKey, HostOut
from dalang.system import ssh

_ADD_KEY = """\
umask 077 && mkdir -p ~/.ssh && touch ~/.ssh/authorized_keys || exit 1
grep -qF {key} ~/.ssh/authorized_keys || printf '\\n%s\\n' {key} >>~/.ssh/authorized_keys"""


async def login_key(app: App, typed: str) -> HostLoginKey:
    host = await app.db.read(service.get_host, typed)
    return HostLoginKey(public_key=ssh.public_key(remote.key_file(app.home, host.key)))


async def trust(app: App, actor: Actor, typed: str, fingerprint: str) -> HostOut:
    host = await app.db.read(service.get_host, typed)
    key = await ssh.offered_key(host.address, host.port)
    if (shown := ssh.fingerprint(key)) != fingerprint:
        raise Conflict(
            f"{host.address} shows the key {shown}, which is not the one that you gave. Nothing "
            "was trusted.",
            code="host_key_differs",
        )
    await app.db.write(service.pin, actor, host.id, key, shown)
    return await health.check(app, host.id)


async def authorize(app: App, typed: str, password: str) -> HostOut:
    """The password is used for this one login, and kept nowhere."""
    host = await app.db.read(service.get_host, typed)
    target = remote.target(app.home, host)
    key = shlex.quote(ssh.public_key(remote.key_file(app.home, host.key)))
    async with ssh.connect(target, password) as connection:
        added = await remote.shell(connection, _ADD_KEY.format(key=key), root=False)
    if added.code:
        raise Conflict(f"The key could not be added: {remote.short(added.output)}")
    return await health.check(app, host.id)
