"""What `verify` sees, and what counts as passing it."""

import pytest

from tests.support.untidy import install_hook, work


@pytest.mark.parametrize(
    "verify",
    [
        "false\ntrue",
        "false && true\ntrue",
        "! true\ntrue",
        "false; true",
        "false | cat",
        "for n in 1 2; do\n  test $n = 2\ndone",
    ],
)
def test_any_failing_line_fails_it(server, repo, verify):
    task = work(server, server.add_project(repo, verify=verify), "save work")

    assert server.land(task)["state"] == "failed"


def test_a_script_of_many_lines_is_one_script(server, repo):
    verify = """
        # a comment
        name=work
        cat > seen <<END
        false
END
        if grep -q nothing seen; then
          false
        fi
        test -e \\
          "$name" &&
          test $# = 0
        set +e
        false
        test $? = 1
    """
    task = work(server, server.add_project(repo, verify=verify), "save work")

    assert server.land(task)["state"] == "landed"


@pytest.mark.parametrize(
    "repair",
    [
        "echo fixed > work",
        "rm work",
        "cp work was; echo fixed > work; cp -p was work",
        "mv work was; mv was work",
        "echo fixed > work; git -c user.name=x -c user.email=x@example.com commit -qam fix",
        "git update-index --assume-unchanged work; echo fixed > work",
    ],
)
def test_it_may_not_change_tracked_files(server, repo, repair):
    task = work(server, server.add_project(repo, verify=repair), "save work")

    landing = server.land(task)

    assert (landing["state"], "changed work" in landing["reason"]) == ("failed", True)


def test_nor_take_a_folder_away_for_a_while(server, repo):
    repo.commit({"tests/red": "false\n"})
    project = server.add_project(repo, verify="rm -r tests; git checkout tests")

    landing = server.land(work(server, project, "echo work > work"))

    assert (landing["state"], "tests/red for a while" in landing["reason"]) == ("failed", True)


def test_it_may_generate_a_tracked_file_again_as_it_was(server, repo):
    project = server.add_project(repo, verify="echo work > work; ln work other; chmod u+w work")
    assert server.land(work(server, project, "echo work > work"))["state"] == "landed"


@pytest.mark.parametrize(
    ("then", "state"), [("sed -i s/raw/neat/ api.js gen/a", "landed"), ("git checkout .", "failed")]
)
def test_generated_code_may_be_formatted_but_not_put_back(server, repo, then, state):
    repo.commit({"api.js": "// DO NOT EDIT neat\n", "gen/a": "neat\n"})
    verify = f"echo '// DO NOT EDIT raw' > api.js; echo raw > gen/a; {then}"
    project = server.add_project(repo, verify=verify)

    assert server.land(work(server, project, "echo work > work"))["state"] == state


def test_but_for_those_that_the_project_lists_and_what_setup_did(server, repo):
    repo.commit({"reports/last.txt": "old\n", "lock": "old\n"})
    commands = {"setup": "echo new > lock", "verify": "echo new > reports/last.txt"}
    project = server.add_project(repo, **commands, verify_may_change=["reports"])

    assert server.land(work(server, project, "echo work > work"))["state"] == "landed"
    assert repo.show("main", "reports/last.txt") == "old"


@pytest.mark.parametrize("options", [(), ("--sparse-index",), ("--no-cone",)])
def test_it_sees_the_whole_commit_and_nothing_else(server, repo, options):
    repo.commit({"api/a": "a\n", "web/b": "b\n"})
    repo.git("sparse-checkout", "set", *options, "api")
    install_hook(repo, "post-checkout", "touch from-a-hook")
    project = server.add_project(repo, verify="test -e web/b; test ! -e from-a-hook")

    landing = server.land(work(server, project, "rm from-a-hook; echo new > api/a"))

    assert landing["state"] == "landed"
    assert (repo.read("api/a"), (repo.path / "web").exists()) == ("new\n", False)


@pytest.fixture
def red_once(tmp_path):
    return (
        f"[ -e {tmp_path}/ran ] || {{ touch {tmp_path}/ran; echo first run; false; }}; echo green"
    )


def test_red_then_green_waits_for_a_person_with_both_logs(server, repo, red_once):
    project = server.add_project(repo, verify=red_once)
    task = work(server, project, "save work")

    landing = server.land(task)

    assert (landing["state"], landing["flaky"]) == ("waiting", True)
    assert {"first run", "green"} <= set(
        server.get(f"/landings/{landing['id']}/log")["text"].splitlines()
    )
    assert server.land(work(server, project, "save other"))["state"] == "landed"
    assert repo.files() == {"README.md", "other"}

    server.post(f"/tasks/{task['id']}/allow")
    assert server.wait_landing(task, "landed")["held"] == []


def test_a_project_may_opt_in_to_landing_it(server, repo, red_once):
    task = work(server, server.add_project(repo, verify=red_once, land_flaky=True), "save work")

    landing = server.land(task)

    assert (landing["state"], landing["flaky"]) == ("landed", True)


def test_a_repair_that_changes_nothing_does_not_make_it_green(server, repo, tmp_path):
    project = server.add_project(repo, verify=f"test -e {tmp_path}/repaired")
    task = work(
        server, project, f"if [ -e work ]; then touch {tmp_path}/repaired; else save work; fi; exit"
    )
    assert server.land(task)["state"] == "failed"

    server.post(f"/tasks/{task['id']}/repair")

    assert server.wait_landing(task, "waiting", "landed")["landing"]["state"] == "waiting"
