"""Nothing that a worktree inherits leads back to the user's checkout."""

import shutil
from pathlib import Path

import pytest

from dalang.runs.worktrees.environment.relocation import Relocation

MOVED = Relocation((Path("/code/shop"),), Path("/tree"), Path("/code/shop/.home"))


def seen_by_agent(server, repo, shell, script):
    project = server.add_project(repo)
    server.give_shell(project, repo.path, server.env | shell)
    task = server.finish_task(project, f"({script}) > seen")
    return task, repo.show(task["branch"], "seen")


@pytest.mark.parametrize(
    ("value", "moved"),
    [
        ("/code/shop", "/tree"),
        ("/usr/bin:/code/shop/bin:/code/shop/a", "/usr/bin:/tree/bin:/tree/a"),
        ("-I/code/shop/include --x=/code/shop", "-I/tree/include --x=/tree"),
        ("sqlite:////code/shop/dev.db", "sqlite:////tree/dev.db"),
        (
            "/code/shop-2:/old/code/shop:/code/shop.git",
            "/code/shop-2:/old/code/shop:/code/shop.git",
        ),
        ("/code/shop/.home/bin", "/code/shop/.home/bin"),
        ("/code/shop/../lib", "/code/shop/../lib"),
    ],
)
def test_only_paths_in_the_checkout_move(value, moved):
    assert MOVED.value(value) == moved


def test_a_repository_of_dotfiles_does_not_take_the_home_folder_along(tmp_path):
    moved = Relocation((Path.home().resolve(),), tmp_path, tmp_path / "home")
    values = f"{Path.home()}:{Path.home()}/.local/bin"
    assert moved.value(values) == values


def test_the_agent_and_every_command_get_the_same_variables(server, repo, tmp_path):
    note = f'echo "$SHOP_DATA" | sed "s|$PWD|TREE|" >> {tmp_path}/seen'
    project = server.add_project(repo, setup=note, verify=note, teardown=note)
    server.give_shell(project, repo.path, server.env | {"SHOP_DATA": f"{repo.path}/data"})

    server.land(server.finish_task(project, f"{note}; touch a"))

    seen = (tmp_path / "seen").read_text().split()
    assert (set(seen), len(seen) >= 5) == ({"TREE/data"}, True)


def test_search_path_comes_before_the_projects_own(server, repo, project, tmp_path):
    task = server.finish_task(project, "echo $PATH > seen", search_path=f"{tmp_path}/tools")
    folders = repo.show(task["branch"], "seen").split(":")
    assert folders.index(f"{tmp_path}/tools") < folders.index("/usr/bin")


def test_an_ignored_file_that_a_variable_names_comes_along(server, repo):
    repo.commit({".gitignore": "key.json\n"})
    repo.write({"key.json": "hush"})
    _, seen = seen_by_agent(server, repo, {"KEY": f"{repo.path}/key.json"}, 'wc -c < "$KEY"')
    assert seen.strip() == "4"


def test_a_command_that_is_linked_into_the_checkout_runs_the_worktrees(server, repo, tmp_path):
    repo.write({"cli.sh": '#!/bin/sh\necho "$0"\n'})
    (repo.path / "cli.sh").chmod(0o755)
    repo.git("add", "cli.sh")
    repo.commit({"a": ""})
    (tmp_path / "shop").symlink_to(repo.path / "cli.sh")
    task, seen = seen_by_agent(server, repo, {"PATH": f"{tmp_path}:{server.env['PATH']}"}, "shop")
    assert seen == f"{task['worktree']}/cli.sh"


def test_npm_link_in_a_worktree_leaves_the_users_links_alone(server, repo, tmp_path):
    assert shutil.which("npm")
    repo.commit({"package.json": '{"name": "shop", "version": "1.0.0"}'})
    (modules := tmp_path / "global/lib/node_modules").mkdir(parents=True)
    (modules / "shop").symlink_to(repo.path)
    shell = {"NPM_CONFIG_PREFIX": f"{tmp_path}/global"}

    seen_by_agent(server, repo, shell, "npm link --offline --no-audit")

    assert (modules / "shop").resolve() == repo.path


def test_a_tool_that_a_worktree_installs_is_its_own(server, repo, tmp_path):
    shell = {"UV_TOOL_DIR": f"{tmp_path}/tools", "UV_TOOL_BIN_DIR": f"{tmp_path}/bin"}
    script = "echo $UV_TOOL_DIR $UV_TOOL_BIN_DIR $PIPX_HOME $PIPX_BIN_DIR $BUN_INSTALL_GLOBAL_DIR"
    task, seen = seen_by_agent(server, repo, shell, script)
    assert {Path(each).parent for each in seen.split()} == {
        server.home.environments / task["id"] / "tools"
    }


def test_a_shared_cargo_target_is_not_shared_with_a_worktree(server, repo, tmp_path):
    shell = {"CARGO_TARGET_DIR": f"{tmp_path}/target"}
    task, seen = seen_by_agent(server, repo, shell, "echo $CARGO_TARGET_DIR")
    assert Path(seen).is_relative_to(server.home.environments / task["id"])


@pytest.mark.parametrize("verify", ['cd "$DALANG_REPO" && true', "cat {repo}/README.md"])
def test_a_verify_that_names_the_checkout_is_refused(server, repo, verify):
    project = server.add_project(repo, verify=verify.format(repo=repo.path))
    landing = server.land(server.finish_task(project, "touch a"))
    assert (landing["state"], "use a relative path" in landing["reason"]) == ("failed", True)


def test_a_setup_that_installs_the_checkout_is_refused(server, repo):
    repo.commit({"pyproject.toml": ""})
    project = server.add_project(repo, setup='true install -q "$DALANG_REPO"')
    task = server.wait_status(server.start_task(project, "true"), "failed")
    assert f"installs from {repo.path}" in task["run"]["detail"]


@pytest.mark.parametrize(
    ("setup", "tested"), [('cp -r "$DALANG_REPO/config" .', "config/a"), ("sh build", "out/a")]
)
def test_a_setup_may_not_copy_the_checkouts_version_of_the_work(server, repo, setup, tested):
    build = 'cp -r "$DALANG_REPO/config" out\n'
    repo.commit({"config/a": "good\n", "build": build, ".gitignore": "out\n"})
    project = server.add_project(repo, setup=setup, verify=f"grep good {tested}")
    landing = server.land(server.finish_task(project, "echo bad > config/a"))
    assert (landing["state"], f"checkout's {tested}" in landing["reason"]) == ("failed", True)


def test_git_at_the_checkouts_path_describes_the_work(server, repo):
    repo.commit({"check": f"cd '{repo.path}' && git show HEAD:a && git diff --quiet HEAD\n"})
    project = server.add_project(repo, verify="sh check")
    assert server.land(server.finish_task(project, "touch a"))["state"] == "landed"
    assert repo.git("status", "--short", "--branch") == "## main"


def test_a_verify_may_read_settings_from_the_checkout(server, repo):
    repo.write({".env": "A=1\n"})
    project = server.add_project(repo, verify='. "$DALANG_REPO/.env"')
    assert server.land(server.finish_task(project, "touch a"))["state"] == "landed"


def test_a_node_modules_that_setup_links_becomes_the_worktrees_own(server, repo):
    repo.commit({"packages/shared/index.js": "1\n", ".gitignore": "node_modules\n"})
    repo.write({"node_modules/dep/index.js": "dep\n"})
    (repo.path / "node_modules/@shop").mkdir()
    (repo.path / "node_modules/@shop/shared").symlink_to("../../packages/shared")
    verify = "grep 2 node_modules/@shop/shared/index.js; grep dep node_modules/dep/index.js"
    project = server.add_project(repo, setup='ln -s "$DALANG_REPO/node_modules"', verify=verify)
    script = "echo 2 > packages/shared/index.js; mkdir node_modules/new; rm -r node_modules/dep"

    assert server.land(server.finish_task(project, script))["state"] == "landed"
    assert {path.name for path in (repo.path / "node_modules").iterdir()} == {"@shop", "dep"}


def test_workspace_packages_that_setup_links_from_the_checkout_are_refused(server, repo):
    repo.commit({"packages/shared/index.js": "1\n", ".gitignore": "node_modules\n"})
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/shared").symlink_to("../packages/shared")
    setup = 'mkdir node_modules; ln -s "$DALANG_REPO"/node_modules/* node_modules'
    project = server.add_project(repo, setup=setup, verify="true")

    landing = server.land(server.finish_task(project, "touch a"))

    assert landing["state"] == "failed"
    assert landing["reason"].startswith(f"node_modules/shared is a link to {repo.path}/packages")
