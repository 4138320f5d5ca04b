"""A small Python project with a src layout, and environments that it is installed in."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.repos import Repo

#: Builds an editable wheel with no network and no other package.
BACKEND = """import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(os.path.join(folder, name := "shop-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src") + "\\n")
        info = "shop-1.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""
FILES = {
    ".gitignore": ".venv/\n__pycache__/\n",
    "src/shop/__init__.py": "VAT = 20\n",
    "backend.py": BACKEND,
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n\n[build-system]\nrequires = []\n'
    'build-backend = "backend"\nbackend-path = ["."]\n',
}
INSTALL = "pip install -q --no-index --disable-pip-version-check -e ."
CHECK = "python -c 'import shop; assert shop.VAT == 20'"
BREAK = "echo 'VAT = 0' > src/shop/__init__.py"
HARMLESS = "echo 'NAME = 1' >> src/shop/__init__.py"


class Venv:
    def __init__(self, path: Path, *, pip: bool = False) -> None:
        options = [] if pip else ["--without-pip"]
        subprocess.run([sys.executable, "-m", "venv", *options, path], check=True)
        self.path, self.site = path, next(path.glob("lib/python*/site-packages"))

    def write(self, files: dict[str, str]) -> None:
        Repo(self.site).write(files)

    def add_command(self, name: str, code: str) -> None:
        """With the first lines that pip would give it."""
        python = f"{self.path}/bin/python"
        header = f"/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''" if " " in python else python
        (self.path / "bin" / name).write_text(f"#!{header}\n{code}\n")
        (self.path / "bin" / name).chmod(0o755)

    def install_editable(self, repo: Repo) -> None:
        self.write({"__editable__.shop-1.pth": f"{repo.path}/src\n"})
        self.add_command("shoptest", "import shop; assert shop.VAT == 20")

    def install_copy(self, repo: Repo) -> None:
        origin = {"url": repo.path.as_uri(), "dir_info": {}}
        self.write(
            {
                "shop/__init__.py": repo.read("src/shop/__init__.py"),
                "shop-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: shop\nVersion: 1\n",
                "shop-1.dist-info/RECORD": "shop/__init__.py,,\nshop-1.dist-info/RECORD,,\n",
                "shop-1.dist-info/direct_url.json": json.dumps(origin),
            }
        )

    def activated(self, env: dict[str, str]) -> dict[str, str]:
        return env | {"VIRTUAL_ENV": str(self.path), "PATH": f"{self.path}/bin:{env['PATH']}"}

    def contents(self) -> dict[Path, bytes]:
        files = (file for file in self.path.rglob("*") if not file.is_symlink() and file.is_file())
        return {file: file.read_bytes() for file in files if "__pycache__" not in file.parts}
