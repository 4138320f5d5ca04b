"""The pinned CLIs in the sandbox, with made-up logins and services on loopback."""

import asyncio
import json
import threading

import pytest

from dalang.runs.runs.agents import choose_adapter, require_ready
from dalang.runs.runs.oneshot import OneShot, ask
from tests.support.agent_homes import make_agent_home
from tests.support.cloud_model import CloudModel
from tests.support.in_process import app_at
from tests.support.scripted_model import ScriptedModel
from tests.support.token_server import TokenServer
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

# So that nothing looks for a cloud's metadata address, in the probe outside the sandbox either.
NO_METADATA = {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none"}


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def tokens(tmp_path):
    with TokenServer(tmp_path) as tokens:
        yield tokens


@pytest.fixture
def cloud():
    with CloudModel() as cloud:
        yield cloud


async def replies(server, home, times=1, confined=True, after_probe=lambda: None):
    """`confined` is how a portal's chat asks. The probe runs outside, and would renew a login."""
    server.configure(agents={home.kind: {"command": home.command, "env": home.env}})
    shot = OneShot(purpose="test", prompt="Hello", timeout=45, agent=home.kind, confined=confined)
    async with app_at(server.home).running(reconcile=False) as app:
        await require_ready(app, choose_adapter(app.settings, home.kind))
        after_probe()
        return await asyncio.gather(*(ask(app, shot) for _ in range(times)))


async def test_two_chats_of_codex_renew_once_and_the_user_stays_logged_in(
    new_server, tmp_path, model, tokens
):
    home = make_agent_home("codex", tmp_path / "user", model.url)
    file = tokens.log_in(home, seconds=-1)

    assert all(await replies(new_server, home, times=2))

    assert tokens.offered == ["refresh-0"]
    assert json.loads(file.read_text())["tokens"]["refresh_token"] == tokens.valid


async def test_claude_code_renews_inside_and_the_user_stays_logged_in(
    new_server, tmp_path, model, tokens
):
    home = make_agent_home("claude", tmp_path / "user", model.url)
    file = tokens.log_in(home, seconds=9999)
    new_server.configure(sandbox={"enabled": True, "hosts": [tokens.host]})

    def expire():
        login = json.loads(file.read_text())["claudeAiOauth"]
        file.write_text(json.dumps({"claudeAiOauth": {**login, "expiresAt": 1}}))

    assert all(await replies(new_server, home, confined=False, after_probe=expire))

    assert tokens.offered == ["refresh-0"]
    assert json.loads(file.read_text())["claudeAiOauth"]["refreshToken"] == tokens.valid


def on_a_cloud(tmp_path, **variables):
    home = make_agent_home("claude", tmp_path / "user", "")
    del home.env["ANTHROPIC_API_KEY"], home.env["ANTHROPIC_BASE_URL"]
    home.env.update(NO_METADATA)
    (home.folder / ".claude").mkdir()
    (home.folder / ".claude/settings.json").write_text(json.dumps({"env": variables}))
    return home


async def test_bedrock_is_reached_with_the_role_of_a_profile(new_server, tmp_path, cloud):
    urls = dict.fromkeys(("ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_STS"), cloud.url)
    home = on_a_cloud(tmp_path, CLAUDE_CODE_USE_BEDROCK="1", AWS_PROFILE="work", **urls)
    (aws := home.folder / ".aws").mkdir()
    role = "role_arn = arn:aws:iam::123456789012:role/model\nsource_profile = me"
    (aws / "config").write_text(f"[profile work]\nregion = eu-west-1\n{role}\n")
    (aws / "credentials").write_text("[me]\naws_access_key_id = ME\naws_secret_access_key = no\n")

    assert await replies(new_server, home) == ["OK."]

    assert "Credential=ROLEKEY/" in cloud.callers[-1]


async def test_vertex_is_reached_with_the_default_credentials(new_server, tmp_path, cloud, tokens):
    project = dict.fromkeys(("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"), "sample")
    home = on_a_cloud(
        tmp_path, CLAUDE_CODE_USE_VERTEX="1", ANTHROPIC_VERTEX_BASE_URL=cloud.url, **project
    )
    tokens.answer_for_the_internet(home)
    new_server.configure(sandbox={"enabled": True, "hosts": [tokens.host]})
    credentials = dict.fromkeys(("client_id", "client_secret", "refresh_token"), "made-up")
    credentials["type"] = "authorized_user"
    (gcloud := home.folder / ".config/gcloud").mkdir(parents=True)
    (gcloud / "application_default_credentials.json").write_text(json.dumps(credentials))

    assert await replies(new_server, home, confined=False) == ["OK."]

    assert cloud.callers[-1] == "Bearer VERTEXTOKEN"


def test_a_run_of_codex_renews_while_the_server_is_away(own_server, repo, tmp_path, model, tokens):
    home = make_agent_home("codex", tmp_path / "user", model.url)
    file = tokens.log_in(home, seconds=9999)
    entry = {"command": home.command, "env": home.env}
    own_server.configure(sandbox={"enabled": True}, agents={"codex": entry})
    model.when("Hello", {"until": (away := threading.Event()), "error": 401})
    own_server.start_task(own_server.add_project(repo), "Hello", agent="codex")
    wait_for(lambda: model.requests)
    own_server.kill()

    away.set()

    wait_for(lambda: tokens.offered and tokens.valid in file.read_text())
    assert tokens.offered.count("refresh-0") == 1
