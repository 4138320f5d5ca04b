import errno
import os

import pytest

from dalang.system import process


async def test_large_streams_pass_and_unread_input_does_no_harm():
    content = bytes(range(256)) * 8000
    echoed = await process.run(
        ["sh", "-c", "cat; echo said >&2; exit 3"], stdin=content, timeout=30
    )
    assert (echoed.code, echoed.stdout, echoed.stderr) == (3, content, b"said\n")
    assert (await process.run(["true"], stdin=content, timeout=30)).ok


async def test_a_child_that_holds_the_output_open_runs_into_the_deadline():
    with pytest.raises(process.ProgramTimedOut):
        await process.run(["sh", "-c", "sleep 600 &"], timeout=0.1)


async def test_a_program_that_prints_without_end_is_ended():
    flood = "trap '' PIPE; while kill -0 $PPID; do echo again; done 2>/dev/null"
    finished = await process.run(["sh", "-c", flood], timeout=60, largest=1000)
    assert (finished.is_cut, finished.ok) == (True, False)
    assert not (await process.run(["echo", "few"], timeout=60, largest=4)).is_cut


@pytest.mark.parametrize("lacking", ["Python", "kernel"])
async def test_a_program_is_awaited_where_there_is_no_pidfd_open(monkeypatch, lacking):
    def refuse(pid):
        raise OSError(errno.ENOSYS, "pidfd_open")

    monkeypatch.setattr(os, "pidfd_open", refuse, raising=False)
    if lacking == "Python":
        monkeypatch.delattr(os, "pidfd_open")
    ended = await process.run(["sh", "-c", "exec >&- 2>&-; sleep 0.1; exit 3"], timeout=45)
    assert ended.code == 3
