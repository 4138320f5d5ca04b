import json

import pytest

CHECKLIST = """# Invoices

- [x] Choose a database
- [ ] Add the table
  priority: High
- [ ] Add the API
  after: Add the table
  Keep it small.
  - [ ] with paging
- a remark

```
- [ ] an example, not a task
```
"""
TABLE = 'id,title,body,priority,after\n1,Add the table,,high,\n2,Add the API,"Small, quick",,1\n'


def send(server, project, content, **options):
    return server.post(f"/projects/{project}/import", content=content, **options)


def test_a_checklist_is_previewed_added_once_and_drawn(server, project, tmp_path):
    (file := tmp_path / "plan.md").write_bytes(CHECKLIST.replace("\n", "\r\n").encode("utf-8-sig"))

    shown = server.cli("task", "import", file, "--project", project, "--preview")
    assert "after Add the table" in shown.stdout
    assert "left out (line 10, 12)" in shown.stderr
    assert server.get("/tasks", project=project) == []
    added = json.loads(server.cli("task", "import", file, "--project", project, "--json").stdout)

    api, table = (server.task(task) for task in server.get("/tasks", project=project))
    assert (added["added"], table["priority"], api["after"]) == (2, "high", [table["id"]])
    assert api["body"] == "Keep it small.\n- [ ] with paging"
    assert send(server, project, CHECKLIST)["added"] == 0
    assert [t["id"] for t in server.get("/tasks", project=project, startable=True)] == [table["id"]]
    waves = server.cli("task", "graph", "--project", project).stdout.splitlines()[1:]
    assert [line.split()[:2] for line in waves] == [["1", table["id"]], ["2", api["id"]]]
    file.write_bytes(CHECKLIST.encode("utf-16"))
    assert "not UTF-8" in server.cli("task", "import", file, "--project", project).stderr


def test_a_table_reads_the_same_however_it_was_saved(server, project):
    def read(content):
        rows = send(server, project, content, preview=True)["rows"]
        return [(r["action"], r["title"], r["body"], r["priority"], r["after"]) for r in rows]

    assert read(TABLE) == [
        ("add", "Add the table", "", "high", []),
        ("add", "Add the API", "Small, quick", "medium", ["Add the table"]),
    ]
    for content in (
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\n,,,,\n\n").replace("high", " HIGH "),
        f"```csv\n{TABLE}```\n".replace("high", "\x1b[31mhigh\x1b[0m"),
        "sep=;\nKey;Summary;Description;Prio;Depends On\n"
        "01;Add the table;;P1;\n02;Add the API;Small, quick;Normal;#1\n",
    ):
        assert read(content) == read(TABLE)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TABLE + "3,,Untitled,,\n", "Line 4: It has no title"),
        ('[{"title": "One"}, {"body": "Two"}]', "Entry 2: It has no title"),
        ('{"tasks": [{"title": "One"},]}', "not valid JSON: trailing comma at line 1"),
        (TABLE + "3,Add the page,,,9\n", "no task's id or title"),
        (TABLE.replace("high,", "high,2"), "in a circle"),
        (TABLE + '3,"Add the page\n', "Line 4 is not valid CSV"),
        (TABLE + "3,Add,the,page,with,commas\n", "more cells than the header"),
        ("key,type,status\nK-1,Task,Done\nK-2,Bug,Open\n", "no column called title"),
        ("just some words", "neither a checklist"),
        ("- [ ] One more\n" * 2001, "the limit is 2,000"),
    ],
    ids=[
        "title",
        "entry",
        "json",
        "reference",
        "circle",
        "quote",
        "cells",
        "header",
        "prose",
        "size",
    ],
)
def test_one_bad_row_adds_nothing(server, project, content, words):
    refusal = server.refusal("POST", f"/projects/{project}/import", content=content)
    assert words in refusal["message"]
    assert server.get("/tasks", project=project) == []


def test_a_dense_file_is_refused_before_it_is_parsed(server, project):
    path = f"/projects/{project}/import"
    assert "lines" in server.refusal("POST", path, content="- [ ] a\n" * 200_000)["message"]
    assert server.post(path, content=f"title,id\nLong id,{'0' * 100_000}x\n")["added"] == 1
