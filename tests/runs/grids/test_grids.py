import pytest

from tests.support.server import Server

GRID = {"id": "a", "name": "Mine", "runs": []}


def test_a_stale_save_is_refused_and_a_deleted_run_leaves(server: Server, project: str) -> None:
    kept, gone = (server.post("/runs", project=project, kind="shell")["id"] for _ in "12")
    start = server.get("/grids")["revision"]
    grids = [GRID | {"runs": [gone, kept]}, GRID | {"id": "b"}]
    saved = server.call("PUT", "/grids", json={"revision": start, "grids": grids})
    assert saved == {"revision": start + 1, "grids": grids}

    refusal = server.refusal("PUT", "/grids", revision=start, grids=[])
    assert (refusal["status"], refusal["code"]) == (409, "stale_revision")
    assert f"revision {start + 1}" in refusal["message"]

    server.post("/runs/stop")
    server.call("DELETE", f"/runs/{gone}")
    assert [grid["runs"] for grid in server.get("/grids")["grids"]] == [[kept], []]
    server.call("PUT", "/grids", json={"revision": start + 1, "grids": []})


@pytest.mark.parametrize(
    "grids",
    [
        [GRID, GRID],
        [GRID | {"runs": ["x", "x"]}],
        [GRID | {"runs": [str(number) for number in range(17)]}],
        [GRID | {"name": " "}],
        [GRID | {"id": "../x"}],
    ],
)
def test_bad_grids_are_refused(server: Server, grids: list[dict]) -> None:
    assert server.refusal("PUT", "/grids", revision=0, grids=grids)["status"] == 422
