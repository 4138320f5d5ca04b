"""A home's app inside the test, with a clock that the test sets."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from dalang.core.app import App
from dalang.server import AREAS
from tests.support.forking import give_database

#: For a test that calls services itself, and so makes no request that would load their area.
ALWAYS_ON = [replace(area, is_optional=False) for area in AREAS]


def app_at(home, *features, days_later=0):
    """Enter its `running()`, with `reconcile=False` to take the steps by hand."""
    give_database(home)
    return App(home, ALWAYS_ON, *features, clock=lambda: datetime.now(UTC) + timedelta(days_later))


def read_beside(home, look):
    """Run one read-only transaction on the database of a server that is running."""
    app = app_at(home)
    try:
        return asyncio.run(app.db.read(look))
    finally:
        app.db.close()
