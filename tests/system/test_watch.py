import asyncio
import sys
from contextlib import closing, suppress

import pytest

from dalang.system.watch import InotifyWatch, TreeWatch

BACKENDS = [TreeWatch, InotifyWatch] if sys.platform == "linux" else [TreeWatch]


async def heard(changes, file, tries):
    for _ in range(tries):
        file.write_text("changed")
        with suppress(TimeoutError):
            await asyncio.wait_for(changes.get(), 30 / tries)
            return True
    return False


@pytest.mark.parametrize("backend", BACKENDS)
async def test_a_watch_hears_included_folders_and_outlives_a_twin(tmp_path, backend):
    (inner := tmp_path / "inner").mkdir()
    changes = asyncio.Queue()
    with closing(backend([tmp_path, tmp_path / "absent"], changes.put_nowait)) as watch:
        watch.include([inner])
        backend([inner], lambda _: None).close()
        # watchfiles begins in a thread and does not say when. inotify must hear the first write.
        assert await heard(changes, inner / "file", tries=30 if backend is TreeWatch else 1)
