import os

import pytest

from tests.support.python_projects import Venv

PYTHON = {"pyproject.toml": '[project]\nname = "a"\n[tool.pytest]\n', "tests/test_a.py": ""}
NODE = {"package.json": '{"scripts": {"test": "vitest run"}}'}
CASES = {
    "nothing": ({}, None, None),
    "uv": (PYTHON | {"uv.lock": ""}, "uv sync --frozen", "uv run --no-sync pytest -q"),
    "poetry": (
        PYTHON | {"poetry.lock": ""},
        "poetry install --no-interaction",
        "poetry run pytest -q",
    ),
    "pip": (PYTHON, "python3 -m pip install -e .", "pytest -q"),
    "requirements": (
        {"requirements.txt": "", "tests/test_a.py": "import unittest"},
        "python3 -m pip install -r requirements.txt",
        "python3 -m unittest discover -s tests",
    ),
    "npm": (NODE | {"package-lock.json": ""}, "npm ci", "npm test"),
    "pnpm": (NODE | {"pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm test"),
    "yarn": (NODE | {"yarn.lock": ""}, "yarn install --frozen-lockfile", "yarn test"),
    "modern yarn": (
        NODE | {"yarn.lock": "", ".yarnrc.yml": ""},
        "yarn install --immutable",
        "yarn test",
    ),
    "bun": (NODE | {"bun.lock": ""}, "bun install --frozen-lockfile", "bun run test"),
    "broken package.json": ({"package.json": "[", "package-lock.json": ""}, "npm ci", None),
    "cargo": ({"Cargo.toml": "", "Cargo.lock": ""}, None, "cargo test --locked"),
    "go": ({"go.mod": ""}, None, "go test ./..."),
    "make": ({"go.mod": "", "Makefile": "test: build\n\ttrue\n"}, None, "make test"),
    "submodules": ({".gitmodules": "#\n"}, "git submodule update --init --recursive", None),
    "its own file": ({"go.mod": "", ".dalang/project.toml": ""}, None, None),
}


def propose(server, path, **query):
    return server.get("/repository/proposal", path=str(path), search_path=os.defpath, **query)


@pytest.mark.parametrize(("files", "setup", "verify"), CASES.values(), ids=CASES)
def test_commands_follow_from_the_files(server, repo, files, setup, verify):
    repo.commit({"a": ""} | files)
    assert propose(server, repo.path) == {"setup": setup, "verify": verify, "copy": []}


def test_an_environment_that_is_there_needs_no_setup(server, repo):
    repo.commit(PYTHON)
    Venv(repo.path / ".venv")
    assert propose(server, repo.path)["setup"] is None


def test_what_an_install_built_in_the_checkout_is_copied_or_built_again(server, repo):
    repo.commit(PYTHON | {".gitignore": "*.so\n_version.py\n", "a/__init__.py": ""})
    repo.write({"a/_version.py": "", "a/fast.abi3.so": ""})
    proposed = propose(server, repo.path, has_verify=True)
    assert (proposed["setup"], proposed["copy"]) == (
        "pip install --no-deps -e .",
        ["a/_version.py"],
    )


def test_ignored_env_files_are_copied_but_not_productions(server, repo):
    repo.commit({".gitignore": ".env*\n", "api/app": "", ".env.example": ""})
    repo.write({".env": "", "api/.env.local": "", ".env.production": ""})
    assert propose(server, repo.path)["copy"] == [".env", "api/.env.local"]


def test_a_folder_that_is_no_repository_gets_none(server):
    assert propose(server, "/no/such/folder") == {"setup": None, "verify": None, "copy": []}
