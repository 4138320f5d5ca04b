import pytest

from dalang.assistant.settings import AssistantSettings
from dalang.core.errors import InvalidInput
from dalang.core.server_settings import ServerSettings
from dalang.core.settings import BrokenConfig, Settings
from dalang.runs.runs.settings import AgentSettings, RunSettings
from dalang.server import AREAS


def load(tmp_path, content):
    (path := tmp_path / "config.toml").write_bytes(content.encode())
    return Settings(path, AREAS)


def test_the_file_wins_over_the_environment_over_the_default(tmp_path, monkeypatch):
    monkeypatch.setenv("DALANG_SERVER_PORT", "1")
    monkeypatch.setenv("DALANG_SERVER_LOG_LEVEL", "DEBUG")
    settings = load(tmp_path, "[server]\nport = 2\n")
    server = settings.of(ServerSettings)
    assert (server.port, server.log_level, server.host) == (2, "debug", "127.0.0.1")
    origins = [settings.origin(ServerSettings, key) for key in ("port", "log_level", "host")]
    assert origins == ["config", "environment", "default"]


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    messy = (
        '\ufeff\r\n[Runs]\r\n\r\nMax-Automatic = "3"\r\n[Agents.Mine]\r\nKind = "Command"\r\n'
        'COMMAND = ["x"]\r\nenv = { Path = 1 }\r\n'
    )
    settings = load(tmp_path, messy)
    mine = settings.of(AgentSettings).entries()["Mine"]
    assert settings.of(RunSettings).max_automatic == 3
    assert (mine.kind, mine.command, mine.env) == ("command", ["x"], {"Path": "1"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[server\n", "line 1"),
        ("[sever]\n", "'sever' is not one of its tables"),
        ("[server]\nprot = 1\n", "server.prot is not a known key"),
        ("[server]\nport = 99999\n", "server.port: Input should be less than or equal to 65535"),
        ("[server]\nport = 1\nPort = 2\n", "port twice"),
        ('[agents.x]\nkind = "gemini"\n', "unknown kind 'gemini'"),
        ("[agents.x]\n", "has no command"),
        ('[agents.x]\ncommand = "run me"\n', "agents.x.command: Input should be a valid list"),
        ("#" * 300_000, "larger than 256 KiB"),
    ],
    ids=lambda value: value[:25],
)
def test_a_broken_file_names_the_place_and_the_fault(tmp_path, content, cause):
    with pytest.raises(BrokenConfig) as broken:
        load(tmp_path, content)
    assert cause in broken.value.message
    assert "config.toml" in broken.value.message


def test_a_half_saved_file_keeps_the_last_good_values(tmp_path):
    settings = load(tmp_path, "[runs]\nmax_automatic = 3\n")
    settings.path.write_text("[runs]\nmax_automatic =")
    assert (settings.of(RunSettings).max_automatic, bool(settings.problem())) == (3, True)
    settings.path.write_text("[runs]\nmax_automatic = 44\n")
    assert (settings.of(RunSettings).max_automatic, settings.problem()) == (44, None)


def test_storing_keeps_comments_and_refuses_a_bad_value(tmp_path):
    settings = load(tmp_path, "# mine\n[Runs]\nMax-Automatic = 3 # few\n")
    settings.store(RunSettings, "max_automatic", 4)
    with pytest.raises(BrokenConfig):
        settings.store(RunSettings, "max_automatic", -1)
    assert settings.path.read_text() == "# mine\n[Runs]\nMax-Automatic = 4 # few\n"
    settings.store(RunSettings, "max_automatic", None)
    assert settings.origin(RunSettings, "max_automatic") == "default"


def test_a_stored_secret_is_sealed_and_absent_under_another_key(tmp_path, monkeypatch):
    settings = load(tmp_path, '[assistant]\nhermes_key = "written by hand"\n')
    settings.store(AssistantSettings, "jwt_secret", "hush")
    stored = settings.path.read_text()
    assert ("hush" in stored, settings.of(AssistantSettings).jwt_secret) == (False, "hush")

    monkeypatch.setenv("DALANG_SECRET_KEY", "another")
    settings = load(tmp_path, stored)
    found = settings.of(AssistantSettings)
    assert (found.jwt_secret, found.hermes_key) == ("", "written by hand")
    assert settings.origin(AssistantSettings, "jwt_secret") == "default"


@pytest.mark.parametrize("value", [["a", None], "\ud800"])
def test_a_value_that_toml_cannot_hold_is_refused(tmp_path, value):
    with pytest.raises(InvalidInput, match="Nothing was changed"):
        load(tmp_path, "").store(ServerSettings, "host", value)
