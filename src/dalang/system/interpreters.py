"""Ask one of the user's Pythons where it keeps its packages."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dalang.core.errors import DalangError
from dalang.system import process
from dalang.system.plain_files import read_plain

_SECONDS, _MOST_REMEMBERED = 20, 64
# It imports only what is loaded already: the current folder is on its path.
_QUESTION = """import os, site, sys
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
sites = site.getsitepackages()
own = [s for s in sites if sys.prefix != sys.base_prefix and s.startswith(sys.prefix + os.sep)]
facts = [sys.executable, getattr(sys, "_base_executable", sys.executable), sys.prefix]
facts += [sys.base_prefix, os.path.dirname(os.__file__), "%d.%d.%d" % sys.version_info[:3]]
sys.stdout.buffer.write(os.fsencode("\\0".join(["", *facts, *own, *user, *sites, ""])))
"""
_DECIDING = ("HOME", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    #: The real program, outside any virtual environment.
    base_executable: Path
    prefix: Path
    base_prefix: Path
    #: The name of its folder in `lib`, such as python3.13t.
    library: str
    version: str
    #: Where it looks for packages, in order. Some may not exist.
    sites: tuple[Path, ...]

    @property
    def is_virtual(self) -> bool:
        return self.prefix != self.base_prefix


_known: dict[object, Interpreter] = {}


async def ask(program: Path, variables: Mapping[str, str], cwd: Path) -> Interpreter | None:
    """None if it does not run, or is no Python 3."""
    config = program.parent.parent / "pyvenv.cfg"
    stamps = [path.stat().st_ctime_ns for path in (program, config) if path.exists()]
    key = (program, *stamps, *map(variables.get, _DECIDING))
    if key in _known:
        return _known[key]
    env = {name: value for name, value in variables.items() if name != "PYTHONPATH"}
    try:
        said = await process.run(
            [program, "-B", "-c", _QUESTION], timeout=_SECONDS, cwd=cwd, env=env, largest=2**20
        )
    except DalangError:
        return None
    facts = os.fsdecode(said.stdout).split("\0")[1:-1]
    if not said.ok or len(facts) < 6:
        return None
    executable, base, prefix, base_prefix, library, version, *sites = map(Path, facts)
    if prefix != base_prefix and base.resolve().is_relative_to(prefix.resolve()):
        base = base_prefix / "bin" / library.name  # an older Python, copied into its environment
    found = Interpreter(
        executable,
        base.resolve(),
        prefix,
        base_prefix,
        library.name,
        str(version),
        tuple(dict.fromkeys(sites)),
    )
    if read_plain(program, 2, follow=True) != b"#!":  # a version manager's shim chooses each time
        if len(_known) >= _MOST_REMEMBERED:
            _known.clear()
        _known[key] = found
    return found
