"""Which environment variables describe the machine, as against one project on it.

Client commands import this, so it needs only the standard library.
"""

import re
from collections.abc import Mapping, Sequence
from fnmatch import translate
from functools import lru_cache

#: Set for a server that a command started from a shell which may have been some project's.
BORROWED = "DALANG_BORROWED_SHELL"

#: The same in every project of a user.
OF_THE_MACHINE = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_*"),
    *("LOCALE_ARCHIVE", "TERM", "TERMINFO*", "COLORTERM", "EDITOR", "VISUAL", "BROWSER", "XDG_*"),
    *("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "WSL*", "DEVELOPER_DIR"),
    *("SSH_AUTH_SOCK", "GNUPGHOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_EXEC_PATH"),
    *("GIT_CONFIG_NOSYSTEM", "GIT_SSL_CA*", "SSL_CERT_*", "NIX_SSL_CERT_FILE", "PIP_CERT"),
    *("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PYTHONDONTWRITEBYTECODE"),
    *(f"{name}_PROXY" for name in ("HTTP", "HTTPS", "ALL", "NO")),
    *(f"{name}_proxy" for name in ("http", "https", "all", "no")),
    *("PYENV_ROOT", "NVM_DIR", "VOLTA_HOME", "PNPM_HOME", "RUSTUP_HOME", "ASDF_DATA_DIR"),
)
#: What the server uses to start, to reach GitHub, and to update itself.
OF_THE_SERVER = (
    *("DALANG_*", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "GH_*"),
    *("GITHUB_TOKEN", "GIT_SSH*", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_CONFIG_*", "GIT_AUTHOR_*"),
    *("GIT_COMMITTER_*", "PIP_*INDEX*", "PIP_FIND_LINKS", "PIP_CONFIG_FILE", "UV_*INDEX*"),
    *("UV_TOOL_*", "UV_CACHE_DIR", "UV_NATIVE_TLS", "PIPX_*"),
)


def matching(variables: Mapping[str, str], patterns: Sequence[str]) -> dict[str, str]:
    wanted = _any_of(tuple(patterns))
    return {name: value for name, value in variables.items() if wanted.match(name)}


@lru_cache(maxsize=32)
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))
