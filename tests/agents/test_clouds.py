"""What the sandbox is opened to for a cloud's account. Nothing here makes a connection."""

import json
from pathlib import Path

import pytest

from dalang.agents.logins import logins_among
from dalang.agents.registry import make_adapter

pytestmark = pytest.mark.long

BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1"}


@pytest.fixture
def needs(tmp_path):
    def needs(kind="claude", files=None, **env):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        adapter = make_adapter(kind, kind, [], {"HOME": str(tmp_path), **env})
        return adapter.confinement.needs(Path("/inside"), personal=False)

    return needs


def test_bedrock_gets_its_regions_hosts_and_no_other_profile(needs):
    keys = "[default]\naws_access_key_id = MINE\n[production]\naws_access_key_id = OTHER\n"
    files = {".aws/credentials": keys, ".aws/config": "[default]\nregion = eu-west-3"}
    found = needs(files=files, **BEDROCK)
    assert found.hosts == [f"{n}.eu-west-3.amazonaws.com" for n in ("bedrock-runtime", "bedrock")]
    given = "".join(found.files.values())
    assert ("MINE" in given, "OTHER" in given) == (True, False)


def test_a_single_sign_on_is_shared_like_a_login(needs, tmp_path):
    config = "[default]\nsso_session = abc\n[sso-session abc]\nsso_region = us-west-2\n"
    cached = ".aws/sso/cache/a9993e364706816aba3e25717850c26c9cd0d89d.json"
    found = needs(files={".aws/config": config, cached: "{}"}, **BEDROCK)
    assert {f"{name}.us-west-2.amazonaws.com" for name in ("oidc", "portal.sso")} < {*found.hosts}
    assert str(tmp_path / cached) in [login.file for login in found.logins]


@pytest.mark.parametrize(
    ("region", "host"),
    [
        ("global", "aiplatform.googleapis.com"),
        ("eu", "aiplatform.eu.rep.googleapis.com"),
        ("us-east5", "us-east5-aiplatform.googleapis.com"),
    ],
)
def test_vertex_gets_its_regions_host_and_googles_tokens(needs, tmp_path, region, host):
    key = {"GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "key.json")}
    files = {"key.json": '{"type": "service_account"}'}
    found = needs(files=files, CLAUDE_CODE_USE_VERTEX="1", CLOUD_ML_REGION=region, **key)
    assert found.hosts[:2] == [host, "oauth2.googleapis.com"]
    assert found.readable == [tmp_path / "key.json"]


def test_codex_on_bedrock_gets_the_region_of_its_config(needs):
    config = 'model_provider = "amazon-bedrock"\n[model_providers.amazon-bedrock.aws]\nregion = "r"'
    assert "bedrock-mantle.r.api.aws" in needs("codex", {".codex/config.toml": config}).hosts


def test_a_clouds_keys_are_a_login_only_where_that_cloud_is_chosen(needs, tmp_path):
    env = {"HOME": str(tmp_path), "AWS_SECRET_ACCESS_KEY": "made-up"}
    assert ("AWS_*" in needs().variables, logins_among(env)) == (False, {})
    chosen = needs(files={".claude/settings.json": json.dumps({"env": BEDROCK})})
    assert ("AWS_*" in chosen.variables, [*logins_among(env)]) == (True, ["AWS_SECRET_ACCESS_KEY"])
