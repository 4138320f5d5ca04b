"""The programs and libraries that a project's environment leads to, wherever they are installed."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from dalang.base.sandbox.places import home_of, listed
from dalang.system.plain_files import read_plain

#: Tools look in these without being told by any variable.
_USUAL = (
    *(".pyenv", ".rustup", ".cargo", ".nvm", ".volta", ".fnm", ".nodenv", ".bun", ".deno", ".yarn"),
    *(".asdf", ".rbenv", ".rvm", ".gem", ".sdkman", ".jdks", ".jenv", ".goenv", ".ghcup", ".stack"),
    *(".cabal", ".opam", ".mix", ".julia", ".juliaup", ".pixi", ".rye", ".proto", ".swiftly"),
    *(".virtualenvs", ".conda/envs", "miniconda3", "anaconda3", "miniforge3", "micromamba", "sdk"),
    *(".nix-profile", ".local/state/nix", ".local/state/mise", ".local/lib", ".local/pipx", "R"),
    *("Android/Sdk", "Library/Android", "Library/Developer", "Library/Python", "Library/pnpm"),
    *(".fonts", ".terminfo", "nltk_data"),
)
_USUAL_IN_DATA = ("uv/tools", "pipx", "mise", "fnm", "pnpm", "gem", "virtualenvs", "pypoetry")
# Beside a program or its `bin`, each marks an installation that needs the rest of its folder.
_MARKS = ("lib", "lib64", "libexec", "pyvenv.cfg", "conda-meta", "versions", "packages")
# Their hundreds of links stay within the system, and take long to follow.
_OF_THE_SYSTEM = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")
_NOT_FOR_TOOLS = re.compile(r"XDG_.*|.*TMPDIR|ZDOTDIR|BASH_ENV|ENV")
_PATH_IN_VALUE = re.compile(r"(?:^|[:=,\s]|(?<!\S)-[ILF])(/[^:,\s]*)")
_INTERPRETER, _FIRST_LINE_BYTES = re.compile(rb"#! ?(/[^\s\0]+)"), 256
_EDITABLE = re.compile(rb"(?m)(?:^|')(/[^'\n]+)")


def usual(env: Mapping[str, str]) -> list[Path]:
    data = Path(env.get("XDG_DATA_HOME") or home_of(env) / ".local/share")
    return [*(home_of(env) / n for n in _USUAL), *(data / n for n in _USUAL_IN_DATA)]


def named_by(env: Mapping[str, str]) -> Iterator[Path]:
    """As in `JAVA_HOME`, `PYTHONPATH` or `CFLAGS`."""
    for name, value in env.items():
        if not _NOT_FOR_TOOLS.fullmatch(name):
            words = {*value.split(os.pathsep), *_PATH_IN_VALUE.findall(value)}
            paths = (word for word in words if word.startswith("/"))
            yield from (Path(p) for p in paths if os.path.isdir(p) or os.path.isfile(p))


def on_path(folders: Iterable[Path]) -> Iterator[Path]:
    """With the programs that their links and `#!` lines lead to, and the installations of all."""
    interpreters = set()
    for folder in (each for each in folders if str(each) not in _OF_THE_SYSTEM):
        yield from _installation(folder)
        # Under WSL, PATH has thousands of Windows' files, on a slow disk.
        programs = (each for each in listed(folder) if each.suffix not in (".exe", ".dll"))
        for program in (each for each in programs if os.access(each, os.X_OK)):
            if program.is_symlink():
                yield program
                yield from _installation(program.resolve().parent)
            if found := _INTERPRETER.match(read_plain(program, _FIRST_LINE_BYTES, follow=True)):
                interpreters.add(Path(os.fsdecode(found[1])))
    for interpreter in interpreters:
        if str(interpreter.parent) not in _OF_THE_SYSTEM and os.path.isfile(interpreter):
            yield interpreter
            yield from _installation(interpreter.parent)


def _installation(folder: Path) -> Iterator[Path]:
    if "node_modules" in folder.parts:
        yield Path(*folder.parts[: folder.parts.index("node_modules") + 1])
    root = folder.parent if folder.name in ("bin", "sbin", "shims", "condabin") else folder
    if any(os.path.exists(root / mark) for mark in _MARKS):
        yield root
    if found := re.search(rb"(?m)^home = (/.*)", read_plain(root / "pyvenv.cfg", follow=True)):
        yield Path(os.fsdecode(found[1])).parent


def installed_editable(folders: Iterable[Path]) -> Iterator[Path]:
    """The sources of the libraries that were installed with `pip install -e` in these."""
    for folder in folders:
        for file in (*folder.glob("*.pth"), *folder.glob("__editable__*.py")):
            yield from (Path(os.fsdecode(path)) for path in _EDITABLE.findall(read_plain(file)))
