"""Dalang installed from a built wheel, in an environment of its own, and later releases of it.

The environment borrows the tests' own libraries through a path file, so that no registry is asked.
"""

import os
import re
import shutil
import struct
import subprocess
import sys
import sysconfig
import zipfile
from importlib.util import cache_from_source, source_hash
from pathlib import Path

from dalang import __version__
from dalang.core.migrate import MIGRATIONS
from tests.support.forking import give_database
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
_MIGRATION = """\
from alembic import op
revision, down_revision = "9999", "{last}"
def upgrade():
    op.execute("CREATE TABLE newer (id INTEGER)")
"""


class Install:
    def __init__(self, folder: Path) -> None:
        self.wheels, self.prefix = folder / "wheels", folder / "env"
        self._env = os.environ | {"DALANG_SKIP_UI": "1"}
        self._uv("build", "--wheel", "--out-dir", folder, ROOT)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as built:
            self._files = {name: built.read(name) for name in built.namelist()}
        self._uv("venv", "--no-project", "--python", sys.executable, self.prefix)
        packages = next(self.prefix.glob("lib/*/site-packages"))
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        self._uv("pip", "install", "--python", self.prefix, self.publish("0.1.0"))

    def _uv(self, *arguments: object) -> None:
        assert shutil.which("uv"), "This test needs uv on PATH, as scripts/test has it."
        subprocess.run(["uv", "--quiet", *map(str, arguments)], env=self._env, check=True)

    def publish(self, version: str, changed: dict[str, str] | None = None, needs: str = "") -> Path:
        """The built wheel under another version, with these files changed."""
        self.wheels.mkdir(exist_ok=True)
        wheel, record = (
            self.wheels / f"dalang-{version}-py3-none-any.whl",
            f"dalang-{version}.dist-info",
        )
        files = {re.sub(r"^dalang-.*?dist-info", record, k): v for k, v in self._files.items()}
        files["dalang/__init__.py"] = files["dalang/__init__.py"].replace(
            __version__.encode(), version.encode()
        )
        files[f"{record}/METADATA"] = f"Metadata-Version: 2.1\nName: dalang\nVersion: {version}\n"
        files[f"{record}/METADATA"] += f"Requires-Dist: {needs}\n" if needs else ""
        files |= changed or {}
        for name in [name for name in files if name.endswith(".py")]:
            files |= _bytecode(name, files[name])
        files[f"{record}/RECORD"] = "".join(f"{name},,\n" for name in files)
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return wheel

    def a_migration(self) -> dict[str, str]:
        last = max(file.name[:4] for file in MIGRATIONS.glob("versions/[0-9]*.py"))
        return {"dalang/core/migrations/versions/9999_newer.py": _MIGRATION.format(last=last)}

    def serve(self, server) -> None:
        """Start a test's server from this install."""
        give_database(server.home)
        with (log := server.folder / "server.out").open("ab") as output:
            server.process = subprocess.Popen(
                [self.prefix / "bin/dalang", "serve", "--port", "0", "--no-open"],
                env=server.env,
                cwd=server.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        wait_for(server.connect, log.read_text)

    def run(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        command = [self.prefix / "bin/dalang", *arguments]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        return (done.stdout + done.stderr).strip()


def _bytecode(name: str, content: bytes | str) -> dict[str, bytes]:
    """The checkout's own, if it is of this content: compiling is most of the test."""
    source = ROOT / "src" / name
    cached = Path(cache_from_source(source))
    if not cached.exists() or source.read_bytes() != content:
        return {}
    code, found = cached.read_bytes(), source.stat()
    if code[4:16] != struct.pack("<III", 0, int(found.st_mtime), found.st_size):
        return {}
    # PEP 552: checked by the source's hash instead of its time, which an install does not keep.
    return {cache_from_source(name): code[:4] + b"\3\0\0\0" + source_hash(content) + code[16:]}
