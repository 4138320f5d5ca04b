"""`verify` never tests a copy of the project that the user built and installed earlier."""

import json

import pytest

from tests.support.repos import Repo

PROGRAM = "#!/bin/sh\nexit 0\n"


def by_cargo(repo, prefix):
    repo.commit({"Cargo.toml": ""})
    installs = {f"shop 1.0.0 (path+{repo.path.as_uri()})": {"bins": ["shop"]}}
    prefix.write({"bin/shop": PROGRAM, ".crates2.json": json.dumps({"installs": installs})})


def by_go(repo, prefix):
    repo.commit({"go.mod": "module example.com/shop\n"})
    prefix.write({"bin/shop": f"{PROGRAM}path\texample.com/shop\nmod\texample.com/shop\t(devel)\n"})


def by_pipx(repo, prefix):
    repo.commit({"shop.py": ""})
    record = "venv/lib/python3.12/site-packages/shop-1.dist-info"
    prefix.write(
        {
            "bin/other": "",
            "venv/bin/shop": PROGRAM,
            f"{record}/direct_url.json": json.dumps({"url": repo.path.as_uri(), "dir_info": {}}),
            f"{record}/RECORD": "../../../bin/shop,,\nshop.py,,\n",
        }
    )
    (prefix.path / "bin/shop").symlink_to(prefix.path / "venv/bin/shop")


def landing_with(server, repo, tmp_path, install, **commands):
    install(repo, Repo(tmp_path / "prefix"))
    (tmp_path / "prefix/bin/shop").chmod(0o755)
    project = server.add_project(repo, **commands)
    search = f"{tmp_path}/prefix/bin:{server.env['PATH']}"
    server.give_shell(project, repo.path, server.env | {"PATH": search})
    return server.land(server.finish_task(project, "touch a"))


@pytest.mark.parametrize(
    ("install", "verify", "remedy"),
    [
        (by_cargo, "shop", "cargo install --path ."),
        (by_go, "! shop", "go install ./..."),
        (by_pipx, "{tmp_path}/prefix/bin/shop", "pip install -e ."),
    ],
)
def test_running_one_is_refused(server, repo, tmp_path, install, verify, remedy):
    landing = landing_with(server, repo, tmp_path, install, verify=verify.format(tmp_path=tmp_path))
    assert (landing["state"], f"`{remedy}`" in landing["reason"]) == ("failed", True)


def test_the_one_that_the_worktree_installs_comes_first(server, repo, tmp_path):
    verify = 'cp /bin/true "$CARGO_INSTALL_ROOT/bin/shop"; shop'
    assert landing_with(server, repo, tmp_path, by_cargo, verify=verify)["state"] == "landed"
