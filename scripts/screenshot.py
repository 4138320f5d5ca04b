"""Remake docs/screenshot.png: `python -m scripts.screenshot`.

The server and the page are real. The agents are stand-ins, whose transcript is written here.
"""

import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from dalang.cli.demo.story import SAMPLE
from tests.support.browser import Tab, chromium
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.stand_in import StandIn, install_stand_in
from tests.support.transcript import calls, edits, hears, returns, says

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.png"
TITLE = "Add a service charge"
_ASKING = (
    "while [ ! -e ask ]; do sleep 0.2; done; "
    "dalang ask 'Does take-away pay the service charge too?' "
    "--choice 'Only at the table' --choice 'Every order'; exec sleep 600"
)


def _did(name: str, output: str, *, failed: bool = False, **given: str) -> str:
    key = f"{name} {given} {output}"
    return calls(key, name, **given) + returns(key, output, failed=failed)


def story() -> str:
    tests = "python -m unittest"
    return (
        hears("Add a ten percent service charge to the bill, and keep the totals in whole cents.")
        + _did("Grep", "bill.py\ntest_bill.py", pattern="total")
        + "".join(_did("Read", SAMPLE[name], file_path=name) for name in ("bill.py", "menu.py"))
        + _did(
            "Bash", "AssertionError: 736.9 != 737\nFAILED (failures=1)", failed=True, command=tests
        )
        + says("Prices are in **cents**, so `total()` must round once, after the sum.")
        + edits(
            "edit",
            "bill.py",
            " def total(order):",
            "-    return sum(PRICES[dish] for dish in order)",
            "+    food = sum(PRICES[dish] for dish in order)",
            "+    return food + round(food * SERVICE_PERCENT / 100)",
        )
        + _did("Bash", "Ran 4 tests\n\nOK", command=tests)
        + says("All four tests pass. One thing is for you to decide:")
    )


def stage(server: Server, folder: Path) -> StandIn:
    install_stand_in(server, _ASKING)
    project = server.start().add_project(Repo.create(folder / "warung", SAMPLE))
    titles = ("Print a receipt", "Put tempeh on the menu", "Speed up the total", TITLE)
    *_, agent = (StandIn(server, project, title) for title in titles)
    agent.append(story())
    Path(server.task(agent.task)["worktree"], "ask").touch()
    return agent


def main() -> None:
    with tempfile.TemporaryDirectory() as temp, closing(Server(Path(temp, "server"))) as server:
        agent = stage(server, Path(temp).resolve())
        server.wait_status(agent.task, "waiting")
        with chromium() as browser:
            tab = Tab(browser, server, "desktop", color_scheme="light").sign_in()
            tab.go(f"/tasks/{agent.task['id']}")
            tab.page.get_by_role("button", name="2 calls").click()
            tab.page.get_by_role("button", name="Edit bill.py").click()
            expect(tab.button("Every order")).to_be_in_viewport()
            tab.page.mouse.move(0, 0)
            tab.page.wait_for_load_state("networkidle")
            tab.page.screenshot(path=TARGET)
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
