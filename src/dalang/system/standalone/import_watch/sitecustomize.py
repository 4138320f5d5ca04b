"""During `verify`: as a Python ends, it notes the modules that may not be the work's.

It runs in whichever Python the project uses, however old, and changes nothing about an import.
"""

import atexit
import os
import sys

_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def _note_stray_modules(note: str, worktree: str, layers: str, *checkouts: str) -> None:
    roots = tuple(checkout + os.sep for checkout in checkouts)
    installed = (sys.prefix, sys.base_prefix, worktree, os.path.dirname(layers))
    harmless = tuple(os.path.realpath(folder) + os.sep for folder in installed if folder != "/")
    # The worktree's own Pythons see no installed copy of the project. Another may.
    may_see_a_copy = not sys.prefix.startswith((worktree + os.sep, layers + os.sep))
    files = set()
    for module in list(sys.modules.values()):
        try:  # not `getattr`, which would wake a lazy module
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(file, str) and os.path.isabs(file):
            files.add(os.path.split(file))
    folders = {folder: os.path.realpath(folder) for folder in {folder for folder, _ in files}}
    lines = []
    for folder, name in sorted(files):
        real = os.path.join(folders[folder], name)
        parts = real.split(os.sep)
        if any(part in _PACKAGE_FOLDERS for part in parts):
            # The top of each package is enough to tell whose it is.
            is_stray = may_see_a_copy and any(part in _PACKAGE_FOLDERS for part in parts[-4:])
        else:
            root = next((root for root in roots if real.startswith(root)), "")
            # An installation counts only if it is inside the checkout, not the checkout inside it.
            is_stray = bool(root) and not any(
                real.startswith(each) and each.startswith(root) for each in harmless
            )
        if is_stray:
            lines.append(os.fsencode(sys.executable + "\t" + real + "\n"))
    try:
        with open(note, "ab", buffering=0) as notes:
            notes.write(b"".join(lines))
    except OSError:
        pass


def _run_the_real_one() -> None:
    """This module hides any other of its name."""
    here, this = os.path.dirname(__file__), sys.modules.pop("sitecustomize")
    sys.path[:] = [folder for folder in sys.path if folder != here]
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


if os.environ.get("DALANG_IMPORT_WATCH"):
    atexit.register(_note_stray_modules, *os.environ["DALANG_IMPORT_WATCH"].split("\n"))
if __name__ == "sitecustomize":
    _run_the_real_one()
