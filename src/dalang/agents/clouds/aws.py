"""Amazon Bedrock. The sandbox gets the one profile that is in use, and none of the others."""

import configparser
import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dalang.agents.confinement import Needs, hosts_of, named_files, sharing, users_home
from dalang.system.plain_files import read_plain
from dalang.system.sandbox import HOME, Login

Sections = dict[str, dict[str, str]]

_FILES = {"AWS_CONFIG_FILE": "config", "AWS_SHARED_CREDENTIALS_FILE": "credentials"}
_INSIDE = Path("/tmp/.aws")  # in memory, and no other sandbox's
_SSO_CACHE = ".aws/sso/cache"
_SSO_TOKENS = ("accessToken", "refreshToken", "expiresAt")


def needs(env: Mapping[str, str], services: Sequence[str], own_urls: Sequence[str] = ()) -> Needs:
    """`services` are hosts, with `{}` for the region. Addresses of the user's replace them."""
    aws = users_home(env) / ".aws"
    config, credentials = (
        _sections(Path(env.get(variable) or aws / name).expanduser())
        for variable, name in _FILES.items()
    )
    names = _chain(env.get("AWS_PROFILE") or "default", config, credentials)
    profiles = [_profile(name, config, credentials) for name in names]
    wanted = {*names, *(f"profile {name}" for name in names)}
    wanted |= {f"sso-session {each.get('sso_session')}" for each in profiles}
    region = env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or profiles[0].get("region")
    regions = {region or "us-east-1", env.get("ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION", "")} - {""}

    def regional(*patterns: str) -> list[str]:
        return [pattern.format(each) for pattern in patterns for each in sorted(regions)]

    hosts = [host for url in own_urls for host in hosts_of(url)] or regional(*services)
    endpoints = {name: url for name, url in env.items() if name.startswith("AWS_ENDPOINT_URL")}
    urls = [*endpoints.values(), *(each.get("endpoint_url", "") for each in profiles)]
    hosts += [host for url in urls for host in hosts_of(url)]
    takes_role = env.get("AWS_ROLE_ARN") or any("role_arn" in each for each in profiles)
    if takes_role and not {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS"} & set(endpoints):
        hosts += ["sts.amazonaws.com", *regional("sts.{}.amazonaws.com")]
    readable = named_files(env, "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CA_BUNDLE")
    for each in profiles:
        readable += named_files(each, "web_identity_token_file", "ca_bundle")
    found = Needs(
        hosts=hosts,
        variables=["AWS_*"],
        env={
            **{variable: str(_INSIDE / name) for variable, name in _FILES.items()},
            "AWS_EC2_METADATA_DISABLED": "true",  # the machine's own role stays outside
        },
        readable=readable,
        files={
            _INSIDE / "config": _text(config, wanted),
            _INSIDE / "credentials": _text(credentials, wanted),
        },
    )
    return sum((_single_sign_on(env, each, config) for each in profiles), found)


def _single_sign_on(env: Mapping[str, str], profile: dict[str, str], config: Sections) -> Needs:
    if not (key := profile.get("sso_session") or profile.get("sso_start_url")):
        return Needs()
    region = (profile | config.get(f"sso-session {key}", {})).get("sso_region")
    cached = f"{_SSO_CACHE}/{hashlib.sha1(key.encode(), usedforsecurity=False).hexdigest()}.json"
    renewed_at = [f"oidc.{region}.amazonaws.com"]
    login = Login(str(users_home(env) / cached), str(HOME / cached), _SSO_TOKENS, renewed_at)
    return Needs(hosts=[f"portal.sso.{region}.amazonaws.com"]) + sharing(login)


def _chain(name: str, config: Sections, credentials: Sections) -> list[str]:
    """The profile, and those whose keys it takes its role with."""
    names = [name]
    while (source := _profile(names[-1], config, credentials).get("source_profile")) is not None:
        if source in names:
            break
        names.append(source)
    return names


def _profile(name: str, config: Sections, credentials: Sections) -> dict[str, str]:
    return config.get(name, {}) | config.get(f"profile {name}", {}) | credentials.get(name, {})


def _sections(file: Path) -> Sections:
    parser = configparser.RawConfigParser(strict=False, default_section="")
    with suppress(configparser.Error):  # what it could read is kept
        parser.read_string(read_plain(file, follow=True).decode(errors="replace"))
    return {" ".join(name.split()): dict(parser[name]) for name in parser.sections()}


def _text(sections: Sections, wanted: set[str]) -> str:
    lines = []
    for name in sorted(wanted & set(sections)):
        pairs = (f"{key} = {value}".replace("\n", "\n  ") for key, value in sections[name].items())
        lines += [f"[{name}]", *pairs, ""]
    return "\n".join(lines)
