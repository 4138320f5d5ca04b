import asyncio
import sys
from contextlib import closing, suppress

import pytest

from dalang.system.watch import InotifyWatch, TreeWatch

BACKENDS = [TreeWatch, InotifyWatch] if sys.platform == "linux" else [TreeWatch]


async def heard(changes, file):
    """A backend may need a moment to begin, so keep writing until it reports."""
    for _ in range(30):
        file.write_text("changed")
        with suppress(TimeoutError):
            await asyncio.wait_for(changes.get(), 1)
            return True
    return False


@pytest.mark.parametrize("backend", BACKENDS)
async def test_a_watch_hears_included_folders_and_outlives_a_twin(tmp_path, backend):
    (inner := tmp_path / "inner").mkdir()
    changes = asyncio.Queue()
    with closing(backend([tmp_path, tmp_path / "absent"], changes.put_nowait)) as watch:
        watch.include([inner])
        backend([inner], lambda _: None).close()
        assert await heard(changes, inner / "file")
