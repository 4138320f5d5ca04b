import pytest
from playwright.sync_api import expect

from tests.support.fleet import Fleet, link
from tests.support.repos import Repo

pytestmark = pytest.mark.slow


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as made:
        yield made


@pytest.mark.long
def test_start_a_hub_invite_a_machine_move_a_task_and_revoke(fleet, repo, tmp_path, new_tab):
    desk, laptop, origin = fleet.alone("desk"), fleet.alone("laptop"), repo.with_origin()
    project = desk.add_project(repo)
    tab = new_tab(desk, "phone").sign_in()
    tab.go("/machines")
    tab.button("Start a hub").tap()
    tab.field("This machine’s name").fill("desk")
    tab.field("Port").fill("0")
    tab.button("Start").tap()
    tab.button("Invite a machine").tap()
    tab.field("Its name").fill("laptop")
    tab.button("Invite").tap()
    laptop.post("/hub/join", code=tab.page.locator(".code-block").inner_text())
    tab.button("I have copied it").tap()
    origin.git("clone", "--quiet", ".", (clone := Repo(tmp_path / "far" / "sample")).path)
    laptop.add_project(clone)
    laptop.call("PATCH", "/hub/terms", json={"shares": [project], "work_for": ["desk"]})
    tab.sees("works for desk")
    tab.field("Share sample").check()
    tab.field("Labels").fill("gpu")
    tab.button("Save").tap()
    tab.sees("has gpu")
    assert link(desk)["shares"] == [project]
    tab.audit()

    task = desk.start_task(project, "", agent="listener")
    tab.go(f"/tasks/{task['id']}?tab=details")
    tab.wait_status("Working")
    tab.button("More actions").tap()
    tab.page.get_by_role("menuitem", name="Move to another machine").tap()
    tab.button("Move").tap()
    tab.wait_status("On laptop")
    laptop.wait_status(task, "working")
    desk.post(f"/tasks/{task['id']}/cancel")
    assert laptop.wait_status(task, "exited")["stage"] == "cancelled"

    tab.go("/machines")
    tab.button("Revoke laptop").tap()
    tab.button("Revoke").tap()
    expect(tab.page.get_by_role("main")).not_to_contain_text("laptop")
