"""On PYTHONPATH during `verify`: as a Python ends, it notes a module from the user's checkout.

It runs in whichever Python the project uses, however old, and changes nothing about an import.
"""

import atexit
import os
import sys

_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def _note_stray_module(note: str, worktree: str, *checkouts: str) -> None:
    roots = tuple(checkout + os.sep for checkout in checkouts)
    installed = (sys.prefix, sys.base_prefix, worktree, os.path.dirname(os.path.dirname(note)))
    harmless = tuple(os.path.realpath(folder) + os.sep for folder in installed if folder != "/")
    folders = {}
    for module in list(sys.modules.values()):
        try:  # not `getattr`, which would wake a lazy module
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(file, str) and os.path.isabs(file):
            folders[os.path.dirname(file)] = os.path.basename(file)
    for folder, name in folders.items():
        real = os.path.join(os.path.realpath(folder), name)
        is_package = any(part in _PACKAGE_FOLDERS for part in real.split(os.sep))
        root = next((root for root in roots if real.startswith(root)), None)
        # An installation counts only if it is inside the checkout, not the checkout inside it.
        if (
            root
            and not is_package
            and not any(real.startswith(h) and h.startswith(root) for h in harmless)
        ):
            try:
                with open(note, "ab") as notes:
                    notes.write(os.fsencode(sys.executable + "\t" + real + "\n"))
            except OSError:
                pass
            return


def _run_the_real_one() -> None:
    """This module hides any other of its name."""
    here, this = os.path.dirname(__file__), sys.modules.pop("sitecustomize")
    sys.path[:] = [folder for folder in sys.path if folder != here]
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


if os.environ.get("DALANG_IMPORT_WATCH"):
    atexit.register(_note_stray_module, *os.environ["DALANG_IMPORT_WATCH"].split("\n"))
if __name__ == "sitecustomize":
    _run_the_real_one()
