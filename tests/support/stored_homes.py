"""Homes that earlier versions wrote, each with its repository and the replies that it gave."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

HOMES = Path(__file__).parent.parent / "homes"
#: Stands for the folder that holds the home and its repository.
NOWHERE = "/fixture-folder"


def relocate(folder, old, new):
    """Change each mention of a folder: in the database, and in git's and Dalang's text files."""
    database = folder / "home/dalang.db"
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        columns = db.execute(
            "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'"
        )
        for table, column in columns.fetchall():
            change = f'UPDATE {table} SET "{column}" = replace("{column}", :old, :new)'
            db.execute(f'{change} WHERE instr("{column}", :old)', {"old": old, "new": new})
        db.execute("VACUUM")  # or the old name would stay in free pages
    for file in folder.rglob("*"):
        if file.is_file() and file != database and old.encode() in (content := file.read_bytes()):
            file.write_bytes(content.replace(old.encode(), new.encode()))


def unpack(archive, folder):
    """Gives what was noted with it."""
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    relocate(folder, NOWHERE, str(folder))
    return json.loads((folder / "noted.json").read_text())
