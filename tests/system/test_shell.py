import os

import pytest

from dalang.system.shell import run_logged


@pytest.mark.parametrize("strict", [False, True])
async def test_a_commands_text_is_in_no_argument_and_no_childs_variables(tmp_path, strict):
    command = "KEY=hunter2; ps -ww -o args= -p $$ > seen; env >> seen; true"

    failure = await run_logged(
        command, cwd=tmp_path, env=os.environ, log=tmp_path / "log", timeout=45, strict=strict
    )

    seen = (tmp_path / "seen").read_text()
    assert (failure, "sh " in seen.splitlines()[0], "hunter2" in seen) == (None, True, False)
