from dalang.agents.signals import Report, ToolStarted
from dalang.crew.ownership.globs import FILE
from dalang.crew.ownership.guard import make_guard
from dalang.runs.runs.service import get_run
from tests.support.crews import OWNERSHIP
from tests.support.in_process import read_beside


def test_an_edit_is_refused_however_the_path_is_spelt(crew, server, repo):
    api = crew.spawn("api-")
    assert "only overview- or the user can spawn it" in api.tool("spawn_agent", prefix="web-")
    assert "Choose another prefix" in api.tool("spawn_agent", prefix="user")
    web = crew.spawn("web-")
    (api.tree.path / "src/api/link.js").symlink_to("../page.js")
    (api.tree.path / "src/api/up").symlink_to("..")

    def refusal(name):
        guard = read_beside(server.home, lambda uow: make_guard(uow, get_run(uow, api.folder.name)))
        return guard(ToolStarted("Edit", "", known_as="Edit", subject=name), Report(None)) or ""

    for name in (
        *("src/page.js", f"{api.tree.path}/src/new.js", "src/api/../page.js"),
        *("src/api/link.js", "src/api/up/new.js", "src/api/app.py\nsrc/page.js"),
    ):
        assert "belongs to web-. Ask the owner" in refusal(name), name
    assert "belongs to overview-" in refusal(FILE)
    for folder in (web.tree.path, repo.path):
        assert "outside your worktree" in refusal(f"{folder}/src/api/app.py")
    assert [refusal(name) for name in ("src/api/app.py", "README.md", "/tmp/notes")] == [""] * 3

    assert "is not yours" in api.tool("approve_change", prefix="api-", paths=["src/page.js"])
    api.tool("approve_change", prefix="api-", paths=["**"])  # reaches only what is its own
    assert refusal("src/page.js")
    web.tool("approve_change", prefix="api-", paths=["src/page.js"])
    assert (refusal("src/page.js"), bool(refusal("src/new.js"))) == ("", True)


def test_a_shell_write_is_reported_and_does_not_land_until_approved(crew, repo):
    api, web = crew.spawn("api-"), crew.spawn("web-")
    api.tree.git("mv", "src/page.js", "src/api/page.js")
    (api.tree.path / "src/link").symlink_to("api")
    api.tree.write({FILE: OWNERSHIP.replace("src/api/**", "**")})

    told = crew.wait_mail(sender="dalang", recipient="api-")
    crew.wait("api-", trespasses=[FILE, "src/link", "src/page.js"])
    assert "The merge queue will refuse that" in told["body"]
    refused = crew.cli("wrap-up", "api-")
    assert f"{FILE} (overview-), src/link (web-), src/page.js (web-)" in refused.stderr

    web.tool("approve_change", prefix="api-", paths=["src/*", ".dalang/**"])
    assert f"own: {FILE} (overview-). Undo" in crew.cli("wrap-up", "api-").stderr
    api.tree.git("checkout", "main", "--", FILE)
    assert crew.cli("wrap-up", "api-").returncode == 0
    assert "src/api/page.js" in repo.files()
    assert crew.show("api-")["unread"] == 0  # its next stint does not hear of those refusals


def test_unowned_and_ambiguous_paths_are_listed_and_nobody_lands_a_broken_file(crew, server, repo):
    repo.commit({FILE: "\ufeff" + f"{OWNERSHIP}  twin: /src\n".replace("\n", "\r\n")})
    found = crew.get("/ownership", folder="src")
    assert (found["unowned"], found["problem"]) == (["README.md"], None)
    assert found["ambiguous"] == [{"path": "src/page.js", "owners": ["twin-", "web-"]}]
    assert [(e["path"], e["owners"]) for e in found["entries"]] == [
        ("src/api", {"api-": 1}),
        ("src/page.js", {}),
    ]
    assert "1 ambiguous file: src/page.js (twin- or web-)" in crew.cli("owners").stdout

    crew.post("/claims", name="anything")  # now the project has a crew
    broken = server.finish_task(crew.project, f"echo 'owners: [' > {FILE}; touch src/mine")
    assert "not valid YAML" in server.land(broken)["reason"]
    repo.commit({FILE: "owners: ["})
    assert "not valid YAML" in crew.get("/ownership")["problem"]
    assert crew.get("/owners", path="src/api/app.py")[0]["owners"] == ["api-"]
