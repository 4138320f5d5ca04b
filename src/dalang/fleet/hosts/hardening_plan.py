"""What a hardening would change, worked out from the host's files as they are."""

import base64
import difflib
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dalang.core.errors import Conflict, InvalidInput
from dalang.fleet.hosts import remote
from dalang.fleet.hosts.checklist import ITEMS, Item
from dalang.fleet.hosts.schemas import HardeningPreview, HostFileChange
from dalang.system import ssh

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

SSHD_CONFIG, SYSCTL_CONFIG = "/etc/ssh/sshd_config", "/etc/sysctl.d/99-zz-dalang.conf"
APT_CONFIG = "/etc/apt/apt.conf.d/99-zz-dalang"
_BEGIN, _END = "# Begin of Dalang's hardening\n", "# End of Dalang's hardening\n"
_BLOCK = re.compile(f"^{_BEGIN}(.*?)^{_END}", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Edit:
    path: str
    #: In Latin-1, which keeps every byte. None: there is no such file.
    old: str | None
    new: str

    def shown(self) -> HostFileChange:
        old, new = (text.splitlines(keepends=True) for text in (self.old or "", self.new))
        diff = "".join(difflib.unified_diff(old, new, self.path, self.path))
        return HostFileChange(path=self.path, diff=diff.encode("latin-1").decode(errors="replace"))


@dataclass(frozen=True)
class Closing:
    """Takes from others what they may do with a file, which is never read."""

    path: str
    #: In octal.
    old_mode: str

    @property
    def new_mode(self) -> str:
        return f"{self.old_mode[:-1]}0"

    def shown(self) -> HostFileChange:
        old, new = f"mode {self.old_mode}\n", f"mode {self.new_mode}\n"
        return Edit(self.path, old, new).shown()


@dataclass(frozen=True)
class Plan:
    items: list[Item]
    edits: list[Edit]
    closings: list[Closing]
    left_out: dict[str, str]

    def preview(self) -> HardeningPreview:
        ids = [item.id for item in self.items]
        changes: list[Edit | Closing] = [*self.edits, *self.closings]
        return HardeningPreview(
            items=ids,
            changes=[each.shown() for each in changes],
            left_out=self.left_out,
            digest=hashlib.sha256(repr((ids, changes)).encode()).hexdigest()[:32],
        )


async def make_plan(
    connection: "SSHClientConnection", target: ssh.Target, chosen: list[str] | None
) -> Plan:
    known = [item.id for item in ITEMS]
    if unknown := [name for name in chosen or () if name not in known]:
        raise InvalidInput(f"There is no item {unknown[0]!r}. Choose from {', '.join(known)}.")
    own_key = ssh.public_key(Path(target.key_file)).split()[1]
    facts = await remote.facts(connection, "facts")
    facts |= await remote.facts(
        connection, "survey", own_key, SSHD_CONFIG, SYSCTL_CONFIG, APT_CONFIG
    )
    if "writable" not in facts:
        raise Conflict(
            f"{target.user} cannot change {SSHD_CONFIG}. Hardening needs root, or sudo with no "
            "password.",
            code="host_needs_root",
        )
    wanted = [item for item in ITEMS if chosen is None or item.id in chosen]
    failing = [item for item in wanted if item.judge(facts).state == "fail"]
    left_out = {item.id: why for item in failing if (why := _why_not(item, facts))}
    items = [item for item in failing if item.id not in left_out]
    sshd = {name: value for item in items for name, value in item.sshd.items()}
    kernel = {k.replace("/", "."): f"= {v}" for item in items for k, v in item.kernel.items()}
    apt = {name: f'"{value}";' for item in items for name, value in item.apt.items()}
    files = {SSHD_CONFIG: sshd, SYSCTL_CONFIG: kernel, APT_CONFIG: apt}
    edits = [_edit(path, facts, lines) for path, lines in files.items() if lines]
    closed = filter(None, (item.private_file for item in items))
    return Plan(items, edits, [Closing(path, facts[f"mode:{path}"]) for path in closed], left_out)


def _why_not(item: Item, facts: remote.Facts) -> str | None:
    mode = facts.get(f"mode:{item.private_file}", "")
    if not item.can_harden or (item.private_file and not re.fullmatch("[0-7]{3,4}", mode)):
        return f"Dalang leaves this to you. {item.remedy}"
    if item.apt and "unattended_upgrades" not in facts:
        return f"Dalang installs nothing, and can switch on only unattended-upgrades. {item.remedy}"
    if item.undone_by_match(facts):
        return "A `Match` block in sshd's configuration makes an exception. Change that first."
    if item.sshd and (file := facts.get("unloaded")):
        return (
            f"{remote.short(file)} has changed since sshd loaded it. A reload would bring that in "
            "too, and no rollback could take it out. Reload sshd yourself first."
        )
    if item.ends_passwords and facts.get("other_keys", "0") == "0":
        return (
            "No key but Dalang's can log in, so this would shut you out. Add your own first, "
            "with `ssh-copy-id`."
        )
    return None


def _edit(path: str, facts: remote.Facts, settings: Mapping[str, str]) -> Edit:
    """Our lines go first, since sshd takes the first value that it reads for a keyword."""
    try:
        old = base64.b64decode(facts[path]).decode("latin-1") if path in facts else None
    except ValueError:
        raise Conflict(f"The host did not send {path} in one piece.") from None
    earlier = found[1].splitlines() if (found := _BLOCK.search(old or "")) else []
    lines = [line for line in earlier if line.partition(" ")[0] not in settings]
    lines += [f"{name} {value}" for name, value in settings.items()]
    block = "".join([_BEGIN, *(f"{line}\n" for line in lines), _END])
    return Edit(path, old, block + _BLOCK.sub("", old or "", count=1))
