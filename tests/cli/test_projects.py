"""Adding a project from a shell: its variables, and the commands that its files suggest."""

from tests.support.server import Server
from tests.support.shell import Shell

TELL = '# Tell\necho "$SHOP_DATABASE/$OPENAI_API_KEY/$GH_TOKEN" > seen'
MAKE = {"Makefile": "test:\n\ttrue\n"}


def test_a_server_that_do_starts_keeps_one_projects_variables_from_another(
    alone: Shell, new_server: Server
) -> None:
    first = alone.with_env(SHOP_DATABASE="db", OPENAI_API_KEY="key", GH_TOKEN="token")
    second = alone.within(alone.cwd.parent).new_repo("second")

    seen = [
        shell.git("show", shell.json("do", TELL, "--yes")["branch"] + ":seen")
        for shell in (first, second)
    ]

    assert seen == ["db/key/token", "//"]
    (server,) = new_server.running("--background")
    assert "SHOP_DATABASE" not in server.environ()


def test_nor_do_the_other_projects_hooks_see_its_logins(alone: Shell) -> None:
    alone.with_env(OPENAI_API_KEY="key").dalang("do", TELL, "--yes")
    second = alone.within(alone.cwd.parent).new_repo("second")
    script = f'#!/bin/sh\necho "[$OPENAI_API_KEY]" > {second.cwd}/.git/seen\n'
    second.write(".git/hooks/post-checkout", script).chmod(0o755)

    second.dalang("do", TELL, "--yes")

    assert (second.cwd / ".git/seen").read_text() == "[]\n"


def test_a_task_started_from_another_projects_folder_gets_its_own_variables(user: Shell) -> None:
    user.with_env(SHOP_DATABASE="ours").dalang("project", "env", "--refresh")
    other = user.within(user.cwd.parent).new_repo("other").with_env(SHOP_DATABASE="theirs")

    task = other.json("do", TELL, "--project", user.cwd)

    assert user.git("show", f"{task['branch']}:seen") == "ours//"


def test_env_shows_names_only_and_forgets(user: Shell) -> None:
    shown = user.with_env(SHOP_KEY="hush").dalang("project", "env", "--refresh")
    assert ("SHOP_KEY" in shown, "hush" in shown) == (True, False)
    assert user.json("project", "env", "--forget")["source"] == "server"


def test_a_shell_that_lacks_variables_is_told_so(user: Shell) -> None:
    user.with_env(SHOP_KEY="hush").dalang("project", "env", "--refresh")
    assert "lacks SHOP_KEY" in user.run("dalang", "project", "set", "--verify", "true").stderr


def test_suggested_commands_need_a_yes(stranger: Shell) -> None:
    stranger.commit("Test", MAKE)
    assert "verify: make test" in stranger.run("dalang", "project", "add", ".").stderr
    assert stranger.json("project", "show")["verify"] is None


def test_a_given_command_wins_over_a_suggestion(stranger: Shell) -> None:
    stranger.commit("Test", MAKE | {".gitignore": ".env\n"})
    stranger.write(".env", "A=1\n")
    added = stranger.json("project", "add", ".", "--verify", "true", "--yes")
    assert (added["verify"], added["copy"]) == ("true", [".env"])


def test_do_asks_once_for_trust_and_commands(stranger: Shell) -> None:
    stranger.commit("Test", MAKE)
    assert "Trust it, and use these commands?" in stranger.refusal("do", TELL)
    stranger.dalang("do", TELL, "--yes")
    assert stranger.json("project", "show")["verify"] == "make test"


def test_an_uncommitted_project_file_is_pointed_out(user: Shell) -> None:
    user.write(".dalang/project.toml", 'verify = "true"\n')
    assert "not committed on main" in user.run("dalang", "do", TELL).stderr

    user.commit("Say how to test", {".dalang/project.toml": 'verify = "true"\n'})
    assert user.json("project", "show")["uncommitted"] is None

    user.write(".dalang/project.toml", 'verify = "false"\n')
    assert "has changes" in user.json("project", "show")["uncommitted"]
