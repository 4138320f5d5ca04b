"""Where on a developer's machine the keys are, the package caches, and the temporary folders."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dalang.system.plain_files import read_plain

_STORE = re.compile(rb'storeDir"?: "?(/.*)/v\d+')
_KEYS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".oci", ".password-store", ".pki"),
    *(".netrc", ".git-credentials", ".pypirc", ".pgpass", ".my.cnf", ".vault-token", ".s3cfg"),
    *(".boto", ".secrets", ".env", ".terraform.d/credentials.tfrc.json", ".gem/credentials"),
    *(".cargo/credentials", ".cargo/credentials.toml", ".m2/settings-security.xml", ".gemini"),
    *(".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".fly", ".dalang"),
    *(".bash_history", ".zsh_history", ".local/share/fish", ".local/share/keyrings", ".mozilla"),
    *(".histfile", ".zhistory", ".psql_history", ".mysql_history", ".python_history"),
    *(".local/share/opencode", ".colima", ".lima", ".orbstack", ".1password", ".thunderbird"),
    *("Library/Keychains", "Library/Cookies", "Library/Application Support/Google/Chrome"),
    "Library/Application Support/Firefox",
)
_KEYS_IN_CONFIG = (
    *("gh", "hub", "glab-cli", "gcloud", "op", "doctl", "rclone", "sops", "containers/auth.json"),
    *("git/credentials", "github-copilot", "pypoetry/auth.toml", "stripe", "netlify", "heroku"),
    *("google-chrome", "chromium", "BraveSoftware", "microsoft-edge"),
)
_KEYS_BY_VARIABLE = (
    *("GNUPGHOME", "KUBECONFIG", "DOCKER_CONFIG", "GH_CONFIG_DIR", "CLOUDSDK_CONFIG", "NETRC"),
    *("AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "SSH_AUTH_SOCK"),
    *("XAUTHORITY", "HISTFILE", "AWS_CONFIG_FILE", "AZURE_CONFIG_DIR", "PASSWORD_STORE_DIR"),
)
#: Each with the program whose presence makes it worth creating: it cannot be, from inside.
_CACHES = {
    ".npm": "npm",
    ".local/share/pnpm/store": "pnpm",
    ".local/share/pnpm/.tools": "pnpm",
    ".local/state/pnpm": "pnpm",
    ".yarn/berry": "yarn",
    ".bun/install/cache": "bun",
    ".cargo/registry": "cargo",
    ".cargo/git": "cargo",
    "go/pkg": "go",
    ".m2/repository": "mvn",
    ".gradle": "gradle",
    ".nuget": "dotnet",
    ".dotnet": "dotnet",
    ".local/share/uv/python": "uv",
    **dict.fromkeys((".m2/wrapper", ".ivy2", ".pub-cache", ".hex", ".bundle/cache", ".ccache")),
    **dict.fromkeys((".conda/pkgs", ".pnpm-store", "Library/Caches", "Library/pnpm/store")),
}
#: The same within `~/.cache`, where browsers and desktop programs keep their files and sockets too.
_IN_CACHE = {
    **{name: name for name in ("pip", "uv", "yarn", "pnpm", "deno", "composer", "pre-commit")},
    **dict.fromkeys(("node", "node-gyp"), "node"),
    "go-build": "go",
    "pypoetry": "poetry",
    **dict.fromkeys(("pipenv", "pdm", "hatch", "virtualenv", "rattler", "mise", "nix", "prek")),
    **dict.fromkeys(("ms-playwright", "Cypress", "puppeteer", "selenium", "electron", "prisma")),
    **dict.fromkeys(("bazel", "bazelisk", "ccache", "sccache", "zig", "coursier", "golangci-lint")),
    **dict.fromkeys(("huggingface/hub", "huggingface/datasets", "torch", "pyright-python")),
}
#: And within `~/Library/Caches`, beside those.
_ON_MACOS = ("Yarn", "CocoaPods", "org.swift.swiftpm", "com.apple.dt.Xcode", "com.apple.python")
_CACHES_BY_VARIABLE = {
    **dict.fromkeys(("UV_CACHE_DIR", "PIP_CACHE_DIR", "POETRY_CACHE_DIR"), ("",)),
    **dict.fromkeys(("npm_config_cache", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER"), ("",)),
    **dict.fromkeys(("GOCACHE", "GOMODCACHE", "GRADLE_USER_HOME", "CARGO_TARGET_DIR"), ("",)),
    **dict.fromkeys(("CCACHE_DIR", "SCCACHE_DIR", "PLAYWRIGHT_BROWSERS_PATH"), ("",)),
    "CARGO_HOME": ("registry", "git"),
    "PNPM_HOME": ("store",),
    "GOPATH": ("pkg",),
}


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def config_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CONFIG_HOME") or home_of(env) / ".config")


def cache_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CACHE_HOME") or home_of(env) / ".cache")


def listed(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def keys(env: Mapping[str, str]) -> Iterator[Path]:
    home = home_of(env)
    yield from (home / name for name in _KEYS)
    yield from (home / ".ssh").glob("id_*")  # a dotfile manager keeps them elsewhere
    yield from (config_of(env) / name for name in _KEYS_IN_CONFIG)
    named = (path for name in _KEYS_BY_VARIABLE for path in env.get(name, "").split(":"))
    yield from (Path(path) for path in named if path.startswith("/") and path != "/dev/null")


def caches(env: Mapping[str, str]) -> Iterator[Path]:
    home, search = home_of(env), [Path(folder) for folder in env.get("PATH", "").split(":")]
    known = {home / name: program for name, program in _CACHES.items()}
    known |= {cache_of(env) / name: program for name, program in _IN_CACHE.items()}
    for folder, program in known.items():
        if program is not None and not folder.exists():
            with suppress(OSError):
                if any((each / program).exists() for each in search):
                    folder.mkdir(parents=True)
        yield folder
    for variable, names in _CACHES_BY_VARIABLE.items():
        if (root := Path(env.get(variable, ""))).is_absolute() and not home.is_relative_to(root):
            for name in names:
                with suppress(OSError):
                    (root / name).mkdir(parents=True, exist_ok=True)
                yield root / name


def others_caches(env: Mapping[str, str]) -> list[Path]:
    """What browsers and other programs keep beside the package caches."""
    ours = {"dalang", *_ON_MACOS, *(name.partition("/")[0] for name in _IN_CACHE)}
    folders = (cache_of(env), home_of(env) / "Library/Caches")
    return [entry for folder in folders for entry in listed(folder) if entry.name not in ours]


def for_installers(env: Mapping[str, str], worktree: Path) -> dict[str, str]:
    """Variables for a sandbox, in which the caches are mounts apart, and the rest is read-only."""
    home = home_of(env)
    added = {"UV_LINK_MODE": "copy"}
    if "UV_TOOL_BIN_DIR" not in env:  # a worktree's environment has folders of its own for tools
        added["UV_TOOL_DIR"] = str(cache_of(env) / "dalang" / "uv-tools")
    if (worktree / "pnpm-lock.yaml").exists():
        # It would begin another store in the worktree, and refuse what `setup` has installed.
        used = _STORE.search(read_plain(worktree / "node_modules" / ".modules.yaml", 2**26))
        usual = Path(env.get("PNPM_HOME") or home / ".local/share/pnpm", "store")
        store = os.fsdecode(used[1]) if used else str(usual)
        added |= dict.fromkeys(("npm_config_store_dir", "pnpm_config_store_dir"), store)
    return added


def temporary(env: Mapping[str, str]) -> list[Path]:
    named = (env.get(name, "") for name in ("TMPDIR", "CLAUDE_CODE_TMPDIR"))
    return [Path(folder) for folder in ("/tmp", *named) if folder.startswith("/")]


def scratch(env: Mapping[str, str]) -> list[Path]:
    """Where any program may leave files and sockets."""
    with suppress(OSError):
        cache_of(env).mkdir(parents=True, exist_ok=True)
    folders = (*temporary(env), Path("/var/tmp"), cache_of(env))
    return [folder for folder in folders if os.path.isdir(folder)]
