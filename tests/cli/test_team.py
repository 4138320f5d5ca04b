import json

from tests.support.help_desk import HelpDesk


def test_cards_and_tickets_from_the_command_line(gateway, repo):
    def dalang(*args):
        done = gateway.cli(*args, cwd=repo.path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout

    desk = HelpDesk(gateway, repo, help_center=False)
    dates = ("--start", "2027-01-09", "--due", "2027-01-02")
    card = dalang("card", "add", "[red]Plan", *dates, "--project", ".", "--json")["id"]
    assert "due before it starts  [red]Plan" in dalang("card", "timeline", "--project", ".")
    assert dalang("card", "set", card, "--due", "", "--json")["due_date"] is None
    assert dalang("card", "escalate", card, "--flow", "audit", "--json")["task"]["phases"] == 2

    assert f"/help/{desk.project}" in dalang("desk", "set", "--help-center")
    desk.file("Paying fails", body="Twice.")
    name = f"{desk.project}-1"
    assert dalang("ticket", "accept", name, "--json")["state"] == "accepted"
    assert "needs_approval" in dalang("ticket", "show", name)
