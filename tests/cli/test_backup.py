import shutil
import stat
from pathlib import Path

from tests.support.server import Server
from tests.support.shell import Shell
from tests.support.waiting import wait_for


def test_a_backup_of_a_running_server_outlives_the_home_and_the_repository(
    alone: Shell, own_server: Server
) -> None:
    task = alone.json("do", "# Note\necho spoken; echo kept > note.txt", "--yes")
    unsaved = alone.json("task", "add", "Draft", "--start", "--body", "echo new > draft; sleep 600")
    wait_for(lambda: alone.json("task", "snapshots", unsaved["id"]))
    file = Path(alone.json("backup", "..")["path"])
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "exists already" in alone.refusal("backup", file)
    assert "A server is running" in alone.refusal("restore", file)
    own_server.stop()
    assert "Runs are still alive" in alone.refusal("restore", file)

    own_server.close()
    shutil.rmtree(own_server.home.root)
    shutil.rmtree(alone.cwd)
    outside = alone.within(alone.cwd.parent)
    assert "were not restored" in outside.json("restore", file)["warnings"][0]
    outside.new_repo()
    assert outside.json("restore", file)["warnings"] == []

    own_server.start()
    assert alone.git("show", f"{task['branch']}:note.txt") == "kept"
    assert "spoken" in alone.dalang("run", "log", task["run_id"])
    own_server.wait_status(unsaved, "parked")
    alone.dalang("run", "resume", unsaved["run_id"])
    wait_for(lambda: (Path(unsaved["worktree"]) / "draft").exists())
    newest = alone.json("task", "snapshots", unsaved["id"])[0]
    assert alone.git("show", f"{newest['commit']}:draft") == "new"


def test_restore_keeps_all_that_it_replaces(alone: Shell, own_server: Server) -> None:
    task = alone.json("do", "# Note\necho kept > note.txt", "--yes")
    file = alone.json("backup")["path"]
    alone.dalang("task", "add", "Added later")
    own_server.stop()
    worktree = alone.within(Path(task["worktree"]))
    worktree.git("commit", "--amend", "-qm", "Reworded later")

    restored = alone.json("restore", file)

    assert alone.subjects(task["branch"])[0] == "Reworded later"
    assert alone.subjects(restored["warnings"][0].split()[-1].rstrip("."))[0] == "# Note"
    assert b"Added later" in b"".join(
        part.read_bytes() for part in Path(restored["previous"]).glob("dalang.db*")
    )
    own_server.start()
    assert [row["title"] for row in alone.json("task", "list")] == ["# Note"]

    own_server.stop()
    before = own_server.home.database.read_bytes()
    cut_short = alone.write("../cut.zip", Path(file).read_bytes()[:-100])
    assert "Nothing was changed" in alone.refusal("restore", cut_short)
    assert own_server.home.database.read_bytes() == before


def test_nothing_to_back_up(shell: Shell) -> None:
    assert "nothing to back up" in shell.refusal("backup")
