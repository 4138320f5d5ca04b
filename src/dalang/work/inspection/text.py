"""Lines and files that should not land: conflict markers, secrets, and huge files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from dalang.system.git_patches import Line
from dalang.work.inspection.findings import Finding, digest

# These are read by git and by Python, so they keep to what both understand.
_MARKER = r"^(<{7}|>{7}|\|{7}) "
_DIVIDER = r"^={7}\s*$"
_SETTING = r"(KEY|SECRET|TOKEN|PASSWORD|PASS)=[^ $]{8}|://[^/:@ ]+:[^/@ $]+@"
_POINTER = r"^oid sha256:([0-9a-f]{64})"
_SECRETS = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\\n|\s*$)",
    "an AWS key": r"(^|[^A-Za-z0-9])(AKIA|ASIA)[A-Z2-7]{16}($|[^A-Za-z0-9])",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_[A-Za-z0-9_]{60}",
    "a GitLab token": r"glpat-[A-Za-z0-9_-]{20}",
    "a Slack token": r"xox[abprs]-[0-9]{8,}-[A-Za-z0-9-]{10}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{20}",
    "a model provider's key": r"sk-(ant|proj|svcacct)-[A-Za-z0-9_-]{40}",
    "a Google API key": r"AIza[A-Za-z0-9_-]{35}",
    "an npm token": r"npm_[A-Za-z0-9]{36}",
    "a PyPI token": r"pypi-AgEIcHlwaS5vcmc",
}
#: Matches each line that one of the checks here wants to see.
TELLING = "|".join(
    f"({pattern})" for pattern in (_MARKER, _DIVIDER, _SETTING, _POINTER, *_SECRETS.values())
)
_PLACEHOLDER = re.compile(r"EXAMPLE|(\w)\1{7}")
_SAMPLE_FILE = re.compile(r"(?i)example|sample|template|test|fixture|docs?/|\.(md|rst)$")
_SETTINGS_FILE = re.compile(r"(^|/)\.env(rc|\.(?!dist|defaults)[^/]+)$|[^/]\.env$")
_SECRET_FILE = re.compile(
    r"\.env(\..+)?\.local|\.env|\.netrc|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)"
)


def new_lines(lines: Iterable[Line]) -> list[Line]:
    """The telling ones, less those that were only moved."""
    pattern = re.compile(TELLING)
    telling = [line for line in lines if pattern.search(line.text)]
    removed = Counter(line.text for line in telling if not line.added)
    new = []
    for line in (line for line in telling if line.added):
        removed[line.text] -= 1
        if removed[line.text] < 0:
            new.append(line)
    return new


def markers(lines: Sequence[Line], *, has_merged: bool) -> list[Finding]:
    """The middle one alone also underlines a heading, so it counts only where it is likely."""
    found: dict[str, list[str]] = {}
    for line in lines:
        may_divide = has_merged and not line.path.endswith((".md", ".rst", ".adoc"))
        if re.search(_MARKER, line.text) or (may_divide and re.search(_DIVIDER, line.text)):
            found.setdefault(line.path, []).append(line.text)
    return [
        Finding(
            f"markers:{digest(path, *marks)}",
            f"{path} has conflict markers. Resolve the conflict, and remove them.",
        )
        for path, marks in found.items()
    ]


def large_file_pointers(lines: Sequence[Line]) -> dict[str, str]:
    """By path, the id of the Git LFS object that it names."""
    return {line.path: found[1] for line in lines if (found := re.search(_POINTER, line.text))}


def secrets(lines: Sequence[Line]) -> list[Finding]:
    return [
        Finding(
            f"secret:{digest(line.path, line.text)}",
            f"{line.path} seems to hold {kind}. Take it out, of every commit that has it.",
        )
        for line in lines
        for kind, pattern in _SECRETS.items()
        if (found := re.search(pattern, line.text))
        if not (_PLACEHOLDER.search(found[0]) and _SAMPLE_FILE.search(line.path))
    ]


def secret_settings(lines: Sequence[Line]) -> list[Finding]:
    """In a file such as .env.production, which may also hold harmless ones."""
    return [
        Finding(
            f"secret:{digest(line.path, line.text)}",
            f"{line.path} seems to hold a password or a key. Take it out, of every commit.",
        )
        for line in lines
        if _SETTINGS_FILE.search(line.path) and not _SAMPLE_FILE.search(line.path)
        if re.search(_SETTING, line.text) and not re.search(r"PUBLIC|@localhost|^#", line.text)
    ]


def secret_files(added: Iterable[str]) -> list[Finding]:
    return [
        Finding(
            f"secret:{digest(path)}",
            f"{path} is the kind of file that holds secrets. Keep it out of every commit, and add "
            "it to .gitignore.",
        )
        for path in added
        if _SECRET_FILE.fullmatch(PurePosixPath(path).name)
    ]


def huge_file(path: str, size: int) -> Finding:
    return Finding(
        f"huge:{digest(path)}",
        f"{path} has {size / 2**20:,.0f} MiB. Keep it out of every commit: delete it, add it to "
        ".gitignore, or track it with Git LFS.",
    )
