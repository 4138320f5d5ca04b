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
