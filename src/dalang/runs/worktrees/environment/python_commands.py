"""The commands of the user's Python, such as `pytest`, made to run a worktree's Python."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dalang.runs.worktrees.environment.generated import entries, launcher
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.system.interpreters import Interpreter
from dalang.system.plain_files import read_plain

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?")
_PIP = re.compile(r"pip[\d.]*")
# The second form is what installers write for a path that is too long, or has a space.
_HEADER = re.compile(
    r"#!/bin/sh\n'''exec' (?P<quoted>.*) \"\$0\" \"\$@\"\n' '''.*\n|#! ?(?P<plain>/\S+).*\n"
)
_RUN_IN_PLACE = """import os, sys
os.execv(sys.executable, [sys.executable, {script!r}, *sys.argv[1:]])
"""
_LONGEST_HEADER, _LARGEST_SCRIPT = 127, 1024 * 1024


@dataclass(frozen=True)
class Commands:
    #: The text of each Python script, less the lines that name its interpreter.
    scripts: dict[str, str]
    others: dict[str, Path]
    #: A pip of another Python, which would install into that one.
    stray_pips: dict[str, Path]

    def for_python(self, python: Path) -> dict[str, str]:
        header = f"#!{python}\n"
        if len(os.fsencode(header)) > _LONGEST_HEADER or re.search(r"\s", str(python)):
            header = f"#!/bin/sh\n'''exec' {shlex.quote(str(python))} \"$0\" \"$@\"\n' '''\n"
        return {
            **{name: launcher(pip, PIP_PYTHON=python) for name, pip in self.stray_pips.items()},
            **{name: launcher(program) for name, program in self.others.items()},
            **{name: header + body for name, body in self.scripts.items()},
        }


def commands_of(python: Interpreter, search: Sequence[Path], moved: Relocation) -> Commands:
    """`search` is the user's PATH, with the interpreter's own folder in its place."""
    own = python.executable.parent
    # Otherwise its folder stays on PATH, and its other programs are found there.
    is_replaced = python.is_virtual or moved.inside(own) is not None
    commands, seen = Commands({}, {}, {}), set[str]()
    for folder in dict.fromkeys(search):
        for entry in entries(folder):
            name = entry.name
            if name in seen or _PYTHON.fullmatch(name):
                continue
            seen.add(name)
            is_candidate = folder == own or not python.is_virtual
            if is_candidate and (body := _script_of(python, Path(entry.path))) is not None:
                commands.scripts[name] = moved.text(body)
            elif folder == own and is_replaced and _is_program(entry):
                commands.others[name] = Path(entry.path)
            elif _PIP.fullmatch(name):
                commands.stray_pips[name] = Path(entry.path)
    return commands


def _is_program(entry: os.DirEntry[str]) -> bool:
    is_activation = entry.name.lower().startswith(("activate", "deactivate"))
    return not is_activation and entry.is_file() and os.access(entry.path, os.X_OK)


def _script_of(python: Interpreter, file: Path) -> str | None:
    if read_plain(file, 2, follow=True) != b"#!":
        return None
    header = _HEADER.match(os.fsdecode(read_plain(file, 4096, follow=True)))
    named = Path((header["quoted"] or header["plain"] or "").strip("'\"")) if header else Path()
    if header is None or not _PYTHON.fullmatch(named.name):
        return None
    if python.is_virtual:
        is_its = True  # whatever path it names: the environment may have been moved
    else:
        is_in_another = (named.parent.parent / "pyvenv.cfg").exists()
        is_its = not is_in_another and named.resolve() == python.base_executable
    text = os.fsdecode(read_plain(file, _LARGEST_SCRIPT + 1, follow=True))
    if not is_its or len(text) > _LARGEST_SCRIPT:
        return None
    if file.is_symlink():  # it may import from beside the real file, so it is run from there
        return _RUN_IN_PLACE.format(script=str(file.resolve()))
    return text[header.end() :]
