"""Many tasks at once: batches, bisection, retries, and other people's pushes."""

import asyncio

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from dalang.core.home import Home
from tests.support.done_tasks import add_project, done_task, land_all
from tests.support.in_process import app_at
from tests.support.repos import Repo


async def land_these(folder, repo, verify, changes, land_flaky=False, **options):
    async with app_at(Home(folder / "home")).running() as app:
        project = await add_project(app, repo, verify=verify, land_flaky=land_flaky)
        tasks = [await done_task(app, project, repo, files) for files in changes]
        return await land_all(app, tasks, **options)


async def test_green_tasks_land_in_one_verify_run(tmp_path, repo):
    verify = f"git rev-parse HEAD >> {tmp_path}/tested"
    landings = await land_these(tmp_path, repo, verify, [{f"f{n}": ""} for n in range(6)])

    assert (tmp_path / "tested").read_text().split() == [repo.tip()]
    assert {landing.commit for landing in landings} == {repo.tip()}
    subjects = repo.git("log", "--first-parent", "--reverse", "--format=%s").splitlines()
    assert subjects == ["Start", *(f"Work on dalang/{each.task_id}" for each in landings)]


async def test_a_red_task_is_found_by_halving_and_refused_after_one_retry(tmp_path, repo):
    verify = f"echo $DALANG_TASK_IDS | wc -w >> {tmp_path}/sizes; test ! -e f4"
    landings = await land_these(tmp_path, repo, verify, [{f"f{n}": ""} for n in range(8)])

    assert [landing.state for landing in landings] == [*["landed"] * 4, "failed", *["landed"] * 3]
    assert (tmp_path / "sizes").read_text().split() == ["8", "4", "2", "1", "1", "3"]
    assert not any(landing.flaky for landing in landings)


async def test_a_test_that_fails_once_is_labelled_flaky(tmp_path, repo):
    verify = f"test -e {tmp_path}/seen || (touch {tmp_path}/seen; echo test_clock FAILED; false)"
    [landing] = await land_these(tmp_path, repo, verify, [{"a": ""}], land_flaky=True)

    assert (landing.state, landing.flaky) == ("landed", True)
    assert landing.reason.startswith("Flaky")
    assert "test_clock FAILED" in landing.reason


async def test_a_conflict_with_a_task_that_fails_is_no_conflict(tmp_path, repo):
    changes = [{"same": "1", "red": ""}, {"same": "2"}, {"same": "3"}]
    landings = await land_these(tmp_path, repo, "test ! -e red", changes)

    assert [landing.state for landing in landings] == ["failed", "landed", "conflict"]
    assert (repo.read("same"), landings[2].files) == ("2", ["same"])


KINDS = st.sampled_from(["green", "green", "red", "shared", "salt", "acid"])


@settings(max_examples=4, suppress_health_check=list(HealthCheck))
@example(["salt", "shared", "red", "acid", "shared", "green"], {1, 3}, "origin", "rebase")
@given(
    st.lists(KINDS, min_size=2, max_size=6),
    st.sets(st.integers(1, 4), max_size=2),
    st.sampled_from(["origin", "local"]),
    st.sampled_from(["merge", "squash", "rebase"]),
)
def test_the_target_only_moves_to_what_passed(tmp_path_factory, kinds, races, destination, method):
    folder = tmp_path_factory.mktemp("queue")
    repo = Repo.create(folder / "repo")
    repo.git("switch", "--quiet", "--detach")
    target = repo.with_origin() if destination == "origin" else repo
    start, theirs = target.tip("main"), f"git -C {target.path} -c user.name=X -c user.email=x@y"
    race = f"""
        echo >> {folder}/count
        case $(wc -l < {folder}/count) in {"|".join(map(str, [0, *races]))})
            {theirs} update-ref refs/heads/main $({theirs} commit-tree -m Theirs -p main main:)
            {theirs} rev-parse main >> {folder}/allowed
        esac
    """
    (folder / "race").write_text(race)
    verify = f"""
        sh {folder}/race
        test ! -e red && ! (test -e salt && test -e acid) && git rev-parse HEAD >> {folder}/allowed
    """
    (folder / "allowed").write_text(f"{start}\n")
    changes = [
        {f"task{n}": "", **({} if kind == "green" else {kind: str(n) if kind == "shared" else ""})}
        for n, kind in enumerate(kinds)
    ]

    landings = asyncio.run(
        land_these(folder, repo, verify, changes, destination=destination, method=method)
    )

    moves = target.git("reflog", "show", "--format=%H", "main").split()
    assert set(moves) <= set((folder / "allowed").read_text().split())
    assert set(moves) <= set(target.git("rev-list", "main").split()), "a commit was lost"
    files = target.files("main")
    for n, (kind, landing) in enumerate(zip(kinds, landings, strict=True)):
        assert (landing.state == "landed") == (f"task{n}" in files)
        rival = {"red": "README.md", "shared": "shared", "salt": "acid", "acid": "salt"}.get(kind)
        assert landing.state == "landed" or (landing.reason and rival in files)
