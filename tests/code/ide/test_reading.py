import pytest
from websockets.sync.client import connect

from dalang.system.git_diff import LARGEST_FILE


def status_of(server, path, /, **query):
    return server.http.get(f"/api{path}", params=query).status_code


@pytest.fixture
def at(project, repo, tmp_path):
    """The path of a project with an untidy checkout."""
    (tmp_path / "outside.md").write_text("not the repository's")
    repo.commit({".gitignore": ".env\n", "docs/gone.md": "old\n", "--output=x": "dash\n"})
    repo.write({".env": "KEY=1", ":!odd": "colon\n", "logo.md": b"\0\1", "docs/new.md": "# New\n"})
    repo.write({"huge": "x" * (LARGEST_FILE + 1), "README.md": "staged\n"})
    repo.git("add", "README.md")
    (repo.path / "docs/gone.md").unlink()
    (repo.path / "out").symlink_to(tmp_path)
    return f"/projects/{project}"


def test_a_folder_lists_the_repositorys_own_files(server, at):
    top = {entry["name"]: entry for entry in server.get(f"{at}/folder")["entries"]}
    assert list(top) == [
        "docs",
        "--output=x",
        ".gitignore",
        ":!odd",
        "huge",
        "logo.md",
        "out",
        "README.md",
    ]
    assert (top["docs"]["changed"], top[".gitignore"]["changed"]) == (True, False)


def test_a_name_is_never_taken_for_an_option_or_a_pattern(server, at):
    assert [server.get(f"{at}/file", path=p)["text"] for p in ("--output=x", ":!odd")] == [
        "dash\n",
        "colon\n",
    ]


def test_a_file_that_is_not_shown_says_why(server, at):
    for path, why in {"huge": "Larger than 2 MiB", "logo.md": "binary", "out": "link"}.items():
        assert why in server.get(f"{at}/file", path=path)["notice"]


def test_no_other_file_can_be_read(server, at):
    for path, status in {
        "../outside.md": 422,
        ".git/config": 422,
        "out/outside.md": 404,
        ".env": 404,
    }.items():
        assert status_of(server, f"{at}/file", path=path) == status
    assert [status_of(server, f"{at}/folder", path=path) for path in ("..", "out")] == [422, 404]


def test_changes_are_listed_without_touching_the_index(server, at, repo):
    index = (repo.path / ".git/index").read_bytes()
    files = {file["path"]: file for file in server.get(f"{at}/changes")["files"]}
    assert set(files) == {
        "README.md",
        ":!odd",
        "docs/gone.md",
        "docs/new.md",
        "huge",
        "logo.md",
        "out",
    }
    assert "+staged" in files["README.md"]["patch"]
    assert all(files[name]["notice"] and not files[name]["patch"] for name in ("huge", "logo.md"))
    assert (repo.path / ".git/index").read_bytes() == index


def test_changed_markdown_can_be_downloaded(server, at):
    after = {"rev": server.get(f"{at}/changes")["after"], "download": "md"}
    assert (
        server.http.get(f"/api{at}/file", params={"path": "docs/new.md", **after}).text == "# New\n"
    )
    for path in ("docs/gone.md", "logo.md"):
        assert status_of(server, f"{at}/file", path=path, **after) == 404


def test_the_graph_is_paged_and_a_revision_is_never_an_option(server, project, repo):
    root = repo.tip()
    first = repo.commit({"a": "1\n"}, "First\n\nAnd why.")
    repo.git("tag", "-a", "-m", "One", "v1")
    repo.commit_aside("topic", first, {"b": "2"})  # dated 1970, so git lists it after its parent
    repo.git("update-ref", "refs/heads/--all", root)
    repo.git(
        "update-ref",
        "refs/dalang/snapshots/x",
        repo.git("commit-tree", "-m", "Hidden", "HEAD^{tree}"),
    )
    at = f"/projects/{project}"

    commits = server.get(f"{at}/graph")["commits"]
    pages = [server.get(f"{at}/graph", rev="main", limit=1, offset=offset) for offset in (0, 1)]

    assert [commit["subject"] for commit in commits] == ["Work on topic", "First", "Start"]
    assert {(r["name"], r["kind"], r["current"]) for r in commits[1]["refs"]} == {
        ("main", "branch", True),
        ("v1", "tag", False),
    }
    assert commits[2]["refs"][0]["name"] == "--all"
    assert [(p["commits"][0]["id"], p["has_more"]) for p in pages] == [(first, True), (root, False)]
    assert server.get(f"{at}/commit", rev="v1")["body"] == "And why."
    assert server.get(f"{at}/commit", rev="--all")["changes"]["files"][0]["path"] == "README.md"
    compared = server.get(f"{at}/compare", before=root, after="topic")
    assert [file["path"] for file in compared["files"]] == ["a", "b"]
    for rev in ("--output=written", "^main", "main..topic", "main@{u}"):
        assert {status_of(server, f"{at}/{route}", rev=rev) for route in ("graph", "commit")} == {
            404
        }
        assert status_of(server, f"{at}/compare", before=rev, after="main") == 404
    assert repo.git("status", "--porcelain") == ""
    assert "First" in server.cli("git", "log", cwd=repo.path).stdout


def test_a_moved_ref_is_announced(server, project, repo):
    url = f"{server.url.replace('http', 'ws')}/api/projects/{project}/refs"
    with connect(
        url, additional_headers={"Authorization": f"Bearer {server.token}"}, proxy=None
    ) as socket:
        states = [socket.recv(30)]
        for command in (("branch", "new/folder"), ("branch", "new/second")):
            repo.git(*command)
            states.append(socket.recv(30))
    assert len(set(states)) == 3


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("git-operations", {"kind": "merge", "revision": "main"}),
        ("branches/clean", {"names": ["topic"]}),
        ("worktrees/delete", {"paths": ["none"]}),
        ("fetch", None),
    ],
)
def test_a_token_needs_the_danger_capability(server, project, path, body):
    can = ["projects:read", "projects:write", "tasks:read", "tasks:write", "ide:read"]
    client = server.client(
        server.post("/tokens", name=f"{project}-{path}", capabilities=can)["token"]
    )

    assert client.get(f"/api/projects/{project}/graph").status_code == 200
    refused = client.post(f"/api/projects/{project}/{path}", json=body)
    assert refused.status_code == 403
    assert "git:operate" in refused.text
