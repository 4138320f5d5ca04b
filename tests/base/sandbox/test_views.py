"""What an agent's commands find of a lived-in home folder."""

import subprocess
from pathlib import Path

import pytest

from dalang.agents.codex.sandbox import file_rules
from dalang.agents.reach import Reach
from dalang.base.sandbox import views
from dalang.core.home import Home
from dalang.system import sandbox_view
from tests.support.in_process import app_at
from tests.support.repos import Repo

NPMRC = """@shop:registry=https://npm.shop.test/
@bank:registry=https://npm.bank.test/
//npm.shop.test/:_authToken=needed-by-shop
//npm.bank.test/:_authToken=SECRET
//registry.npmjs.org/:_authToken=SECRET
"""
FILES = {
    "notes/passwords.txt": "SECRET",
    ".bashrc": "export TOKEN=SECRET",
    ".cache/browser/cookies": "SECRET",
    ".config/unheard-of/login": "SECRET",
    ".cargo/credentials.toml": "SECRET",
    ".cargo/config.toml": '[registries.bank]\ntoken = "SECRET"\nindex = "cargo-mirror"',
    ".npmrc": NPMRC,
    "dotfiles/git": "[include]\npath = ~/dotfiles/name\n[github]\ntoken = SECRET",
    "dotfiles/name": '[user]\nname = Ada\n[alias]\nsign = "!f() { \\\n  key=1; }; f"',
    "dotfiles/exports": "SECRET",
    "code/shop/package.json": '{"dependencies": {"@shop/ui": "1"}}',
    "code/bank/keys.yml": "SECRET",
    "code/lib/.env": "SECRET",
    "code/lib/lib.py": "editable-source",
    "venv/site/lib.pth": "{user}/code/lib",
    "opt/tool/bin/tool": "#!/bin/sh\ncat $(dirname $(realpath $0))/../lib/data",
    "opt/tool/lib/data": "tool-works",
    ".local/bin/script": "#!{user}/venvs/own/bin/shell\necho script-works",
    ".config/git/config": '[url "ssh://git@shop.test/"]\ninsteadOf = shop:',
    "code/shop/.git/objects/info/alternates": "{user}/mirror.git/objects",
    "mirror.git/objects/one": "borrowed",
    "jdk/release": "named-by-variable",
}


@pytest.fixture
def user(tmp_path):
    user = tmp_path / "user"
    Repo(user).write(
        {name: f"{text}\n".replace("{user}", str(user)) for name, text in FILES.items()}
    )
    (user / "opt/tool/bin/tool").chmod(0o755)
    (user / ".local/bin/script").chmod(0o755)
    (user / "venvs/own/bin").mkdir(parents=True)
    (user / "venvs/own/bin/shell").symlink_to("/bin/sh")
    (user / ".local/bin/tool").symlink_to("../../opt/tool/bin/tool")
    (user / ".gitconfig").symlink_to("dotfiles/git")
    return user


@pytest.fixture(params=["with mounts", "as on macOS"])
def view(request, user, tmp_path):
    env = {"HOME": str(user), "PATH": f"{user}/.local/bin:/usr/bin:/bin"}
    env |= {"JAVA_HOME": f"{user}/jdk", "PROJECTS": f"{user}/code", "CONF": f"{user}/.config"}
    (home := Home(tmp_path / "home")).create()
    (folder := home.runs / "run").mkdir()
    shop, access = user / "code/shop", sandbox_view.Access
    work = views.Work(
        folder=folder,
        checkout=shop,
        access={shop: access.READ, folder: access.READ, user / "code/lib/.env": access.NONE},
        repository=shop / ".git",
        needed=[user / "venv/site"],
        other_checkouts=[user / "code/bank", user / "code/lib"],
        has_mounts=request.param == "with mounts",
    )
    found = views.of_commands(app_at(home), env, work)
    return found, env | dict(found.variables)


@pytest.fixture
def inside(view):
    words, env = sandbox_view.hiding(view[0]), view[1]

    def run(script):
        argv = [*words, "sh", "-c", script]
        return subprocess.run(argv, env=env, cwd=Path("/"), capture_output=True, text=True).stdout

    return run


def test_no_secret_is_there_wherever_it_was_kept(inside):
    everything = inside("grep -R . ~ $NPM_CONFIG_USERCONFIG; git config --list")

    assert "needed-by-shop" in everything
    assert [line for line in everything.splitlines() if "SECRET" in line] == []


def test_tools_and_their_settings_are_there(inside):
    found = inside("tool; git config user.name; cat $JAVA_HOME/release ~/code/lib/lib.py")

    assert found.split() == ["tool-works", "Ada", "named-by-variable", "editable-source"]


@pytest.mark.parametrize("view", ["with mounts"], indirect=True)
def test_the_settings_of_another_installer_lose_only_their_token(inside):
    assert "cargo-mirror" in inside("cat ~/.cargo/*")


@pytest.mark.parametrize("view", ["as on macOS"], indirect=True)
def test_codex_is_told_to_hide_every_secret_and_no_tool(view, user):
    rules = file_rules(Reach(view[0], is_left_to_cli=True))
    hidden = {Path(path) for path, word in rules.items() if word == "deny"}
    files = [user / name for name in FILES]

    shown = " ".join(f.read_text() for f in files if hidden.isdisjoint([f, *f.parents]))

    assert "SECRET" not in shown
    assert all(word in shown for word in ("tool-works", "editable-source", "@shop/ui", "borrowed"))


def test_a_script_on_the_path_finds_its_interpreter(inside):
    assert inside("script") == "script-works\n"


def test_an_ssh_address_keeps_its_user(inside):
    assert "ssh://git@shop.test/" in inside("git config --list")


def test_the_objects_that_a_clone_borrows_are_there(inside):
    assert inside("cat ~/mirror.git/objects/one") == "borrowed\n"
