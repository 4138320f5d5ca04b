"""Draft the next migration from the difference between the models and the migrations so far.

uv run scripts/new_migration.py "Add the cards table"
"""

import sys
import tempfile
from pathlib import Path

from alembic import command
from alembic.config import Config

from dalang.core.areas import plugins_of
from dalang.core.database import open_engine
from dalang.core.migrate import MIGRATIONS
from dalang.server import AREAS

plugins_of(AREAS)  # registers every table


def main(message: str) -> None:
    number = len(list(MIGRATIONS.glob("versions/[0-9]*.py"))) + 1
    with tempfile.TemporaryDirectory() as folder:
        engine = open_engine(Path(folder) / "draft.db", writable=True, foreign_keys=False)
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS))
            command.upgrade(config, "head")
            command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")
        engine.dispose()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
