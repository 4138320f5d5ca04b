"""What a file's name and place say of it: a cache, a by-product, or something that was written."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What is named here is deleted with its worktree, so each name must mean one thing only.
# `build`, `dist` and their like do not: they are by-products, which are kept.
_CACHES = _words("""
    node_modules .venv __pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .pytype
    .pyre .tox .nox .eggs .gradle .next .nuxt .svelte-kit .angular .turbo .vite .parcel-cache
    .pnpm-store .sass-cache .docusaurus .dart_tool .zig-cache .stack-work .eslintcache
    .stylelintcache .coverage .DS_Store
""")
_CACHE_ENDINGS = (".pyc", ".pyo", ".egg-info", ".tsbuildinfo")
# Only these parts: `python -m venv .` makes one among a folder's own files.
_VENV_PARTS = _words("bin lib lib64 include share etc man pyvenv.cfg .gitignore .lock CACHEDIR.TAG")
_FIXTURES = _words("fixtures __fixtures__ testdata")
_TESTS = _FIXTURES | _words("""
    test tests __tests__ __mocks__ testing spec specs e2e cases testcases fixture test_data
    test-data test-fixtures test_fixtures
""")
# People also write these by hand, as what a test reads.
_PACKAGES = ("node_modules", ".venv", "__pypackages__", ".egg-info")
# What an installer leaves in a folder that it has filled.
INSTALLERS_MARKS = _words("""
    .package-lock.json .modules.yaml .pnpm .yarn-integrity .yarn-state.yml .bun .bin SOURCES.txt
""")
_ALWAYS_MADE = ("__pycache__", ".pyc", ".pyo", ".DS_Store", "_cache")
_BUILD_OUTPUT = _words("""
    build _build .build dist out .output target obj coverage htmlcov .nyc_output .cache .terraform
    test-results playwright-report storybook-static _site
""")
_JOTTINGS = _words("log logs tmp .tmp .hypothesis .idea")
_SOURCE_FOLDERS = _words("src app lib pkg internal cmd scripts tools")
_WORKING_ENDINGS = (".log", ".tmp", ".pid", ".swp", "-wal", "-shm", "-journal", "nohup.out")
_BUILT_ENDINGS = (
    *(".o", ".a", ".so", ".d", ".class", ".map", ".lcov"),
    *("coverage.xml", "junit.xml", "next-env.d.ts", "settings.local.json"),
)
_CODE = _words("""
    py pyi ipynb js jsx mjs cjs ts tsx vue svelte astro html css scss less rs go c h cc cpp hpp cs
    java kt scala swift m rb php pl lua r jl ex exs erl hs ml clj dart zig sh bash ps1 sql proto
    graphql tf md mdx rst tex
""")
_SETTINGS = _words("json yaml yml toml ini cfg conf xml txt")


class Caches:
    """The known caches of one checkout. It remembers its answers, so it serves for one look."""

    def __init__(self, checkout: Path, tracked: Collection[str] = ()) -> None:
        """`tracked` are folders with a cache's name in which the repository has files."""
        self._checkout, self._tracked = checkout, tracked
        self._folders = {"": False}
        self._installed: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        path = path.rstrip("/")
        folder, _, name = path.rpartition("/")
        if folder and self._is_cache_folder(folder):
            return True
        if "/.git/" in path:  # a branch may have any name
            return False
        if has_cache_name(name):
            if path in self._tracked or not _FIXTURES.isdisjoint(folder.split("/")):
                return False
            return not (name.endswith(_PACKAGES) and self._is_fixture(path))
        return self._is_venv_part(path) and not self._is_fixture(folder)

    def around(self, path: str) -> str | None:
        """The outermost cache that it is, or is in."""
        names = path.split("/")
        places = ("/".join(names[: depth + 1]) for depth in range(len(names)))
        return next(filter(self._is_cache_folder, places), None)

    def is_in_doubt(self, path: str) -> bool:
        """Whether a file counts as a cache by a name alone, with no sign that a tool made it."""
        top = self.around(path)
        if top is None or top.endswith(_ALWAYS_MADE):
            return False
        if self._is_venv_part(top):
            return not self._is_installed(top.rpartition("/")[0])
        return (top.endswith(_PACKAGES) or _is_among_tests(top)) and not self._is_installed(top)

    def _is_venv_part(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in _VENV_PARTS and bool(folder) and self._has(folder, "pyvenv.cfg")

    def _is_fixture(self, folder: str) -> bool:
        return _is_among_tests(folder) and not self._is_installed(folder)

    def _is_installed(self, folder: str) -> bool:
        if folder not in self._installed:
            top, python = self._checkout / folder, self._checkout / folder / "bin/python"
            self._installed[folder] = (
                os.path.islink(top)
                or any(os.path.lexists(top / name) for name in INSTALLERS_MARKS)
                or (
                    os.path.exists(python) and (python.is_symlink() or self._has(folder, "bin/pip"))
                )
            )
        return self._installed[folder]

    def _is_cache_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            # The tag is a convention, which Cargo and many others follow.
            self._folders[folder] = folder in self or self._has(folder, "CACHEDIR.TAG")
        return self._folders[folder]

    def _has(self, folder: str, name: str) -> bool:
        return os.path.isfile(os.path.join(self._checkout, folder, name))

    def walk_past(self, top: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Each file and folder that is no cache, with its path. Links are not followed."""
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            try:
                with os.scandir(self._checkout / folder) as listing:
                    entries = list(listing)
            except OSError:
                continue
            for entry in entries:
                path = f"{folder}/{entry.name}" if folder else entry.name
                if path != ".git" and path not in self:
                    yield path, entry
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(path)
                elif path.endswith(_PACKAGES):
                    for clone, found in self._clones_in(path):
                        self._folders[clone] = False
                        yield clone, found
                        waiting.append(clone)

    def _clones_in(self, cache: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Repositories among packages, which are there to be worked on. pip's go to `src`."""
        waiting = [] if os.path.islink(self._checkout / cache) else [cache]
        while waiting:
            folder = waiting.pop()
            with suppress(OSError), os.scandir(self._checkout / folder) as listing:
                for entry in (each for each in listing if each.is_dir(follow_symlinks=False)):
                    if os.path.lexists(os.path.join(entry, ".git")):
                        yield f"{folder}/{entry.name}", entry
                    elif folder == cache and (entry.name == "src" or entry.name[0] == "@"):
                        waiting.append(f"{folder}/{entry.name}")


def _is_among_tests(path: str) -> bool:
    return not _TESTS.isdisjoint(path.split("/")[:-1])


def has_cache_name(name: str) -> bool:
    return name in _CACHES or name.endswith(_CACHE_ENDINGS)


def is_by_product(path: str) -> bool:
    """Probably a log or a build's output: worth keeping, but not worth a word."""
    if is_working_file(path) or path.endswith(_BUILT_ENDINGS):
        return True
    folders = path.split("/")[:-1]
    if _suffix(path) not in _CODE:
        return any(name in _BUILD_OUTPUT or name in _JOTTINGS for name in folders)
    # `src/build/plan.ts` is source that a stock .gitignore happens to cover.
    first = next((n for n in folders if n in _BUILD_OUTPUT or n in _SOURCE_FOLDERS), None)
    return first in _BUILD_OUTPUT


def is_build_folder(folder: str) -> bool:
    """Even code in it is a by-product."""
    return is_by_product(f"{folder}/any.js")


def is_working_file(path: str) -> bool:
    """One that a program writes as it runs."""
    return path.endswith(_WORKING_ENDINGS)


def is_code(path: str) -> bool:
    return _suffix(path) in _CODE and not is_by_product(path)


def is_source_like(path: str) -> bool:
    return is_code(path) or (_suffix(path) in _SETTINGS and not is_by_product(path))


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()
