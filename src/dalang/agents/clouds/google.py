"""Google's Vertex AI. Of gcloud's folder, the sandbox sees only the default credentials."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dalang.agents.confinement import Needs, hosts_of, json_object, named_files, users_home
from dalang.agents.logins import VERTEX_VARIABLES

_FILE_VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"
_TOKEN_HOSTS = ("oauth2.googleapis.com", "www.googleapis.com")
_TOKEN_URLS = ("token_uri", "token_url", "service_account_impersonation_url")


def needs(env: Mapping[str, str], own_url: str = "") -> Needs:
    gcloud = Path(env.get("CLOUDSDK_CONFIG") or users_home(env) / ".config" / "gcloud")
    file = Path(env.get(_FILE_VARIABLE) or gcloud / "application_default_credentials.json")
    regions = [env.get("CLOUD_ML_REGION") or "us-east5"]
    regions += [value for name, value in env.items() if name.startswith("VERTEX_REGION_")]
    found = Needs(
        hosts=hosts_of(own_url) or [_host(region) for region in regions],
        variables=VERTEX_VARIABLES,
        env={"METADATA_SERVER_DETECTION": "none"},  # the machine's own account stays outside
    )
    if not (file.is_absolute() and (credentials := json_object(file))):
        return found
    return found + Needs(env={_FILE_VARIABLE: str(file)}, readable=[file]) + _to_use(credentials)


def _host(region: str) -> str:
    if region in ("us", "eu"):
        return f"aiplatform.{region}.rep.googleapis.com"
    return f"{region}-aiplatform.googleapis.com".removeprefix("global-")


def _to_use(credentials: dict[str, Any]) -> Needs:
    """Where they are exchanged for a token, and the file of an identity from elsewhere."""
    hosts = [host for name in _TOKEN_URLS for host in hosts_of(str(credentials.get(name, "")))]
    if isinstance(source := credentials.get("credential_source"), dict):
        return Needs(hosts=hosts, readable=named_files({"file": str(source.get("file"))}, "file"))
    return Needs(hosts=[*hosts, *_TOKEN_HOSTS])
