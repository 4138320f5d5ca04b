"""A worktree's layer over the user's Python works in the sandbox too."""

from tests.support.python_projects import BREAK, FILES, HARMLESS, Venv
from tests.support.repos import Repo


def test_verify_tests_the_work_and_the_agent_can_install(server, tmp_path):
    repo = Repo.create(tmp_path.resolve() / "shop", FILES)
    (venv := Venv(repo.path / ".venv")).install_editable(repo)
    project = server.add_project(repo, verify="shoptest && .venv/bin/shoptest")
    server.give_shell(project, repo.path, venv.activated(server.env))

    refused = server.land(server.finish_task(project, BREAK))
    install = 'touch "$(python -c "import site; print(site.getsitepackages()[0])")/new.py"'
    task = server.finish_task(project, f"shoptest && {install} && python -m new && {HARMLESS}")

    assert "AssertionError" in refused["reason"]
    assert server.land(task)["state"] == "landed"
    assert not (venv.site / "new.py").exists()
