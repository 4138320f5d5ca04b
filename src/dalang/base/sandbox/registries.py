"""The hosts from which a project's packages come."""

import re
from collections.abc import Mapping
from pathlib import Path

from dalang.agents.confinement import hosts_of
from dalang.base.sandbox.places import home_of
from dalang.system.plain_files import read_plain

PUBLIC = (
    *("pypi.org", "files.pythonhosted.org", "registry.npmjs.org", "registry.yarnpkg.com"),
    *("repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "crates.io", "index.crates.io"),
    *("static.crates.io", "proxy.golang.org", "sum.golang.org", "repo.maven.apache.org"),
    *("repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org", "rubygems.org"),
    *("index.rubygems.org", "api.nuget.org", "repo.packagist.org", "repo.hex.pm", "pub.dev"),
    *("conda.anaconda.org", "repo.anaconda.com"),
)
#: Tools call these by themselves and do well without, so nobody is asked.
TELEMETRY = (
    *("telemetry.nextjs.org", "telemetry.nuxt.com", "telemetry.astro.build", "scarf.sh"),
    *("telemetry.vercel.com", "analytics.gatsbyjs.com", "checkpoint.prisma.io", "storybook.js.org"),
    *("checkpoint-api.hashicorp.com", "dc.services.visualstudio.com", "www.google-analytics.com"),
)
MOST = 100

_VARIABLE = re.compile(r"(?i).*(index|index_url|registry|find_links|goproxy|mirror)(_\w+)?")
_URL = re.compile(r"https?://[^\s\"'<>,|\]]+")
_LINE = r"(?m)^[^#;\n]*"
#: These files hold addresses of registries and no others.
_ANY_LINE = re.compile(_LINE)
_INDEX_OPTION = re.compile(r"(?m)^\s*(?:-i|-f|--(?:extra-)?index-url|--find-links)\b.*")
_SOURCE_TABLE = re.compile(
    r"(?m)^\[\[(?:tool\.(?:uv\.index|poetry\.source|pdm\.source)|source)\]\][^\[]*"
    r"|^(?:extra-)?index-url\s*=.*"
)
_OF_BOTH = (".npmrc", ".yarnrc", ".yarnrc.yml", ".condarc", ".cargo/config.toml", ".cargo/config")
_OF_THE_USER = (".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/go/env")
_OF_THE_MACHINE = ("/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml")
_OF_THE_PROJECT = {
    **dict.fromkeys((*_OF_BOTH, "uv.toml", "bunfig.toml"), _ANY_LINE),
    **dict.fromkeys(("pyproject.toml", "Pipfile"), _SOURCE_TABLE),
    "requirements*.txt": _INDEX_OPTION,
    "Gemfile": re.compile(r"(?m)^\s*source\b.*"),
}


def registries(env: Mapping[str, str], checkout: Path) -> list[str]:
    """From the user's checkout, not the worktree, where an agent could name any host."""
    home = home_of(env)
    texts = [value for name, value in env.items() if _VARIABLE.fullmatch(name)]
    named = (env.get(name) for name in ("PIP_CONFIG_FILE", "NPM_CONFIG_USERCONFIG"))
    users: list[str | Path] = [
        *(home / n for n in (*_OF_BOTH, *_OF_THE_USER)),
        *_OF_THE_MACHINE,
        *filter(None, named),
    ]
    files = dict.fromkeys(map(Path, users), _ANY_LINE)
    files[home / ".m2/settings.xml"] = re.compile(r"<url>[^<]*")
    files |= {file: part for name, part in _OF_THE_PROJECT.items() for file in checkout.glob(name)}
    for file, part in files.items():
        texts += part.findall(read_plain(file, follow=True).decode(errors="replace"))
    own = {host for text in texts for url in _URL.findall(text) for host in hosts_of(url)}
    return [*PUBLIC, *sorted(own - set(PUBLIC))[:MOST]]
