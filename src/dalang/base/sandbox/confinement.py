"""What one sandboxed program may see, reach and inherit."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from dalang.agents.confinement import Needs
from dalang.base.sandbox import refusals
from dalang.base.sandbox.files import SandboxFiles
from dalang.base.sandbox.settings import SandboxSettings
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.events import Subjects
from dalang.system import sandbox
from dalang.system.git import Git, real_repository
from dalang.system.git_enclosure import Enclosure
from dalang.system.git_snapshot import own_dir
from dalang.system.sandbox import Confinement, Limits, Mount, Network
from dalang.system.sandbox_programs import programs

_PASSED = (
    *("PATH", "LANG", "LANGUAGE", "LC_*", "TZ", "TERM", "COLORTERM", "NO_COLOR", "USER"),
    *("LOGNAME", "SHELL", "VIRTUAL_ENV", "GIT_AUTHOR_*", "GIT_COMMITTER_*", "DALANG_*"),
)
_DRIVER = re.compile(
    r"filter\.(.+)\.(?:clean|smudge|process)|merge\.(.+)\.driver|diff\.(.+)\.(?:command|textconv)"
)
_GIB = 2**30


@dataclass(frozen=True, kw_only=True)
class Place:
    by: str  # who is named when a host is refused
    subjects: Subjects
    cwd: Path
    mounts: Sequence[Mount]
    needs: Needs = field(default_factory=Needs)
    command: Sequence[str] = ()  # the program and scripts that must be there
    #: Variables that were set for it on purpose, and so pass whatever their names.
    given: Sequence[str] = ()
    serves: int | None = None
    #: Without what the settings add: the folders, variables and hosts of the user's own work.
    is_bare: bool = False


def confine(app: App, place: Place, env: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The words to put before its command, and the environment to start that with."""
    settings, files, needs = app.settings.of(SandboxSettings), SandboxFiles(app.home), place.needs
    extra = SandboxSettings.model_validate({}) if place.is_bare else settings
    readable = [Path(path).expanduser() for path in extra.readable]
    shown = [*readable, *needs.links.values(), *needs.readable]
    # Tools look for their own folders under `HOME`, which is another one inside.
    user = Path(env.get("HOME") or Path.home())
    links = {sandbox.HOME / p.relative_to(user): p for p in shown if user in p.parents}
    refusals.attend(app)
    network = Network(
        hosts=needs.hosts,
        hosts_file=None if place.is_bare else str(files.hosts),
        refusals=None if place.is_bare else str(files.refusals),
        about={"by": place.by, **place.subjects},  # type: ignore[dict-item]
        unreported=needs.unreported,
        serves=place.serves,
        logins=needs.logins,
    )
    confinement = Confinement(
        place.cwd,
        [
            *map(Mount, [*programs(env, place.command, outside=app.home.root), *shown]),
            *place.mounts,
        ],
        hidden=[app.home.root],
        links={link: to for link, to in (links | dict(needs.links)).items() if os.path.exists(to)},
        network=network,
        limits=Limits(
            memory_bytes=int(settings.memory_gib * _GIB),
            processes=settings.processes,
            file_bytes=int(settings.file_gib * _GIB),
            temporary_bytes=int(settings.temporary_gib * _GIB),
        ),
    )
    patterns = [*_PASSED, *needs.variables, *extra.passed_variables]
    kept = {
        name: value
        for name, value in env.items()
        if name in place.given or any(fnmatchcase(name, pattern) for pattern in patterns)
    }
    kept |= {"HOME": str(sandbox.HOME), "TMPDIR": "/tmp", "XDG_RUNTIME_DIR": "/tmp", **needs.env}
    if needs.files:
        kept[sandbox.FILES_VARIABLE] = json.dumps({str(p): t for p, t in needs.files.items()})
    return sandbox.wrapper(confinement), kept


async def to_work_in(
    app: App, checkout: Path, branch: str | None = None, base: str | None = None
) -> list[Mount]:
    """For a checkout of Dalang's. From now on, git runs there only in a sandbox."""
    await _refuse_drivers(app, real_repository(own_dir(checkout).parents[1]))
    async with app.lock("enclosing", str(checkout)):
        if (enclosure := Enclosure.of(checkout)) is None:
            enclosure = Enclosure(checkout, own_dir(checkout))
            followed = [f"refs/heads/{base}", f"refs/remotes/origin/{base}"] if base else []
            await enclosure.create(Git(checkout), branch, followed)
    await enclosure.exchange(real_repository(enclosure.common))
    home = SandboxFiles(app.home).home_for(checkout)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return [*enclosure.mounts(), Mount(home, writable=True, at=sandbox.HOME)]


def to_read(folder: Path) -> list[Mount]:
    """With its history, if it is a checkout."""
    if enclosure := Enclosure.of(folder):
        return enclosure.mounts(writable=False)
    if not (folder / ".git").exists():
        return [Mount(folder)]
    own = own_dir(folder)
    common = own.parents[1] if (own / "commondir").exists() else own
    return [Mount(folder), Mount(common)]


async def _refuse_drivers(app: App, git: Git) -> None:
    """Merging and checking out run these outside the sandbox, among an agent's files."""
    keys = await git.fields("config", "--list", "--name-only", "-z")
    names = {found[found.lastindex or 0] for found in map(_DRIVER.fullmatch, keys) if found}
    if untrusted := sorted(names - set(app.settings.of(SandboxSettings).trusted_drivers)):
        raise Conflict(
            f"git's config has the driver {untrusted[0]!r}, which would run outside the sandbox on "
            "an agent's files. If it runs no script of the repository, add it to "
            "sandbox.trusted_drivers; otherwise remove it.",
            code="untrusted_driver",
        )
