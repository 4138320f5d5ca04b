"""Look-alikes of what trackers and planning tools write."""

import json

import pytest


@pytest.fixture
def read(server, project):
    def read(content):
        text = content if isinstance(content, str) else json.dumps(content)
        result = server.post(f"/projects/{project}/import", content=text, preview=True)
        assert [row["note"] for row in result["rows"] if row["action"] == "refuse"] == []
        return {row["title"]: row for row in result["rows"]} | {"notes": result["notes"]}

    return read


def order(rows):
    return {t: row["after"] for t, row in rows.items() if t != "notes" and row["action"] == "add"}


JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Description,Comment,Comment,\
Inward issue link (Blocks),Outward issue link (Blocks),Custom field (Rank),\
Parent,Status Category,Votes
Print tickets,K-7,17,Spike,Parked,Trivial,,,,,K-1,,0|e:,,To Do,0
Refund a seat,K-6,16,Bug,QA,Major,,"- [ ] by card",2/Jan/26 9:00 AM;u1;Only once,Twice,\
X-9,,0|d:,,In Progress,0
Old kiosk,K-5,15,Task,Closed,Low,Won't Do,,,,,K-6,0|f:,,Done,0
Count seats,K-4,14,Sub-task,To Do,Medium,,Per deck,,,,,0|c:,12,To Do,0
Pay,K-3,13,Story,To Do,Medium,,,,,,,0|b:i,11,To Do,0
Book,K-2,12,Story,To Do,High,,Pick a day,,,,K-3,0|b:,11,To Do,0
Bookings,K-1,11,Epic,In Progress,Medium,,For the summer,,,,,0|a:,,In Progress,0
Live thing,K-8,18,Task,In production,Medium,,,,,,,0|g:,,Done,0
"""


def test_jira(read):
    rows = read(JIRA)

    assert list(order(rows).items()) == [
        ("Book", []),
        ("Pay", ["Book"]),
        ("Refund a seat", []),
        ("Print tickets", ["Book", "Pay"]),
    ]
    assert "- [ ] Count seats\n  Per deck" in rows["Book"]["body"]
    assert "Part of: Bookings\nFor the summer" in rows["Pay"]["body"]
    refund = rows["Refund a seat"]
    assert (refund["flow"], refund["priority"]) == ("bug", "high")
    assert (
        refund["body"]
        == "- [ ] by card\n\nComment: Only once\n\nComment: Twice\n\nImported from K-6"
    )
    assert "X-9" in refund["note"]
    assert "'Old kiosk', which was given up" in refund["note"]
    assert "'Spike' is not known" in rows["Print tickets"]["note"]
    assert rows["notes"] == ["These columns are left out: Votes."]


def test_jira_in_spanish_with_a_very_long_header(read):
    header = "Resumen,Estado,Resolución" + ",Campo personalizado (Otro)" * 600
    empty = "," * 600
    rows = read(f"{header}\nUno,Por hacer,{empty}\nDos,Finalizada,Listo{empty}\n")

    assert order(rows) == {"Uno": []}


def test_linear(read):
    rows = read(
        "ID,Title,Description,Status,Priority,Completed,Canceled,Parent issue,"
        "Blocked by,Duplicate of\n"
        "O-1,Move house,,Todo,No priority,,,,,\n"
        "O-2,Pack,'- books,Todo,Urgent,,,O-1,,\n"
        'O-3,Carry,,Backlog,Low,,,O-1,"O-2, O-6",\n'
        "O-4,Sell the piano,,Not now,Low,,2026-02-03,,,\n"
        "O-5,Tune it,,Todo,Low,,,O-4,,\n"
        "O-6,Hire a van,,Booked,Low,2026-02-01,,,,\n"
        "O-7,Box up,,Todo,Low,,,,,O-2\n"
    )

    assert order(rows) == {"Move house": ["Pack", "Carry"], "Pack": [], "Carry": ["Pack"]}
    assert rows["Pack"]["body"].startswith("- books")
    assert rows["Move house"]["note"] is None


def test_github(read):
    issues = [
        {"number": 10, "title": "Retry", "body": "Blocked by #8, #9"},
        {"number": 9, "title": "Crash", "state": "OPEN", "labels": [{"name": "bug"}]}
        | {"blockedBy": {"nodes": [{"number": 8}]}, "comments": [{"body": "Me too"}]},
        {"number": 8, "title": "Logs", "state": "open", "body": None, "comments": 3},
        {"number": 7, "title": "Dark", "state": "CLOSED", "stateReason": "NOT_PLANNED"},
        {"number": 6, "title": "Tabs", "state": "open", "labels": [{"name": "status: wontfix"}]},
        {"number": 5, "title": "Patch", "state": "open", "pull_request": {"url": "x"}},
    ]
    rows = read(issues)

    assert order(rows) == {"Retry": ["Logs", "Crash"], "Crash": ["Logs"], "Logs": []}
    assert (rows["Crash"]["flow"], rows["Logs"]["body"]) == ("bug", "")
    assert "Me too" in rows["Crash"]["body"]
    assert read("\n".join(map(json.dumps, issues))) == rows
    assert order(read('9\tOPEN\t"Save" fails\tbug\t2026\n7\tCLOSED\tDark\t\t2026\n')) == {
        '"Save" fails': []
    }


def test_jira_as_json(read):
    words = {"type": "paragraph", "content": [{"type": "text", "text": "In red"}]}
    link = {"type": {"name": "Blocks"}, "outwardIssue": {"key": "K-2"}}
    live = {"name": "Live", "statusCategory": {"key": "done"}}
    fields = [
        {"summary": "Paint", "description": {"content": [words]}, "issuelinks": [link]},
        {"summary": "Dry"},
        {"summary": "Sand", "status": live},
    ]
    rows = read({"issues": [{"key": f"K-{n}", "fields": f} for n, f in enumerate(fields, 1)]})

    assert order(rows) == {"Paint": [], "Dry": ["Paint"]}
    assert rows["Paint"]["body"].startswith("In red")


def test_trello(read):
    lists = [("a", "To do", False), ("b", "Done 🎉", False), ("c", "Ideas", True)]
    cards = [("Second", "a", 2), ("First", "a", 1), ("Over", "b", 1), ("Dream", "c", 1)]
    board = {
        "lists": [{"id": id, "name": name, "closed": closed} for id, name, closed in lists],
        "cards": [{"id": n, "name": n, "idList": at, "pos": pos} for n, at, pos in cards]
        + [{"name": "Shelved", "idList": "a", "closed": True}],
        "checklists": [{"idCard": "First", "name": "Steps", "checkItems": [{"name": "Ask"}]}],
        "actions": [{"type": "commentCard", "data": {"card": {"id": "First"}, "text": "Soon"}}],
    }
    rows = read(board)

    assert list(order(rows)) == ["First", "Second"]
    assert rows["First"]["body"] == "Checklist:\nSteps\n- [ ] Ask\n\nComment: Soon"
    table = "Card Name,List Name,Archived\nOne,Rejected by QA,false\nTwo,Week 3 - Done,false\n"
    table += "Three,Doing,true\n"
    assert list(order(read(table))) == ["One"]


def test_taskmaster(read):
    steps = [
        {"id": 1, "title": "Draft", "status": "done"},
        {"id": 2, "title": "Index", "status": "pending", "details": "By name"},
    ]
    master = [
        {"id": 1, "title": "Schema", "details": "Two tables", "subtasks": steps},
        {"id": 2, "title": "API", "dependencies": ["1.2", 40], "testStrategy": "Use curl"},
        {"id": 3, "title": "Later", "status": "deferred"},
    ]
    other = [{"id": 1, "title": "Logo"}, {"id": 2, "title": "Icon", "dependencies": [1]}]
    rows = read({"master": {"tasks": master}, "art": {"tasks": other}})

    assert order(rows) == {"Schema": [], "API": ["Schema"], "Logo": [], "Icon": ["Logo"]}
    assert "- [x] Draft\n- [ ] Index\n  By name" in rows["Schema"]["body"]
    assert "Use curl" in rows["API"]["body"]
    assert "will not wait for 40" in rows["API"]["note"]


SPEC_KIT = """# Tasks: Seeds

**Input**: specs/001-seeds/

## Phase 1: Setup

- [ ] T001 Skeleton
- [X] T002 Linter

## Phase 2: Borrowing

**Goal**: Members borrow packets.

- [ ] T003 [P] [US1] Packet
- [ ] T004 [P] [US1] Member (depends on T003)
- [ ] T005 [P] [US1] Shelf
- [ ] T006 [US1] Lending (depends on T003-T005)
- [ ] T007 [P] ~~Fines~~ in favour of a polite reminder by post
- [ ] T008 Docs

## Validation Checklist

- [ ] All contracts have tests
"""


def test_spec_kit(read):
    rows = read(SPEC_KIT)

    assert order(rows) == {
        "Skeleton": [],
        "Packet": ["Skeleton"],
        "Member": ["Packet", "Skeleton"],
        "Shelf": ["Skeleton"],
        "Lending": ["Packet", "Member", "Shelf"],
        "Docs": ["Lending"],
    }
    assert all(words in rows["Shelf"]["body"] for words in ("T005", "borrow packets", "001-seeds"))


def test_kiro(read):
    rows = read(
        "- [ ] 1. Storage\n- [-] 1.1 Table\n  - _Depends: 2_\n- [ ]* 1.2 Tests\n"
        "- [ ] 2. Config\n  - [ ] 2.1 Parser\n"
    )

    assert order(rows) == {"Table": ["Config"], "Tests": [], "Config": ["Tests"]}
    assert "Part of: Storage" in rows["Table"]["body"]
    assert "- [ ] 2.1 Parser" in rows["Config"]["body"]


HEADINGS = """# Lantern Implementation Plan

> **For agentic workers:** REQUIRED SUB-SKILL: carry out every task.

**Goal:** Dim at dawn.

### Task 1: Sensor

- [x] **Step 1: Test**

### Task 2: Readme

- [ ] **Step 1: Write**

```markdown
## Use
```sh
lantern
```
```

### Task 3: Lamp

- [ ] **Step 1: Test**

Never below a tenth.

### Task 4: Logo

**Depends on:** None

### Task 5: Siren (cancelled)
"""


def test_a_plan_of_headings(read):
    rows = read(HEADINGS)

    assert order(rows) == {"Readme": [], "Lamp": ["Readme"], "Logo": []}
    assert "## Use" in rows["Readme"]["body"]
    assert "below a tenth" in rows["Lamp"]["body"]
    assert "Dim at dawn" in rows["Lamp"]["body"]
    assert "every task" not in rows["Lamp"]["body"]


def test_a_plan_is_added_once_and_another_with_the_same_titles_too(server, project):
    def added(content):
        return server.post(f"/projects/{project}/import", content=content)["added"]

    assert added(HEADINGS) == 3
    server.post(f"/tasks/{server.get('/tasks', project=project)[0]['id']}/cancel")

    assert added(HEADINGS) == 0
    assert added(HEADINGS.replace("Lantern", "Torch")) == 3


def test_tasks_are_told_apart_by_where_they_came_from(server, project):
    def added(content, **options):
        return server.post(f"/projects/{project}/import", content=content, **options)["added"]

    plan = "# Implementation Plan\n- [ ] 1. Set up\n- [ ] 2. Run the tests\n"
    assert [added(plan, file=f"{spec}/tasks.md") for spec in "aba"] == [2, 2, 0]
    assert added("key,title\nS-1,Update\nS-2,Old name\n") == 2
    assert added("key,title\nS-2,New name\n") == 0
    assert added("key,title\nS-9,Update\n") == 1


def test_prose_in_a_field_of_the_teams_own_is_kept(read):
    rows = read(
        "Summary,Custom field (Test cases)\nLog in,A wrong password is refused in a second\n"
    )

    assert rows["Log in"]["body"] == "Test cases:\nA wrong password is refused in a second"


def test_what_a_list_has_given_up(read):
    rows = read(
        "## Duplicate detection\n- [ ] Show (cancelled) orders\n- [-] Dashes\n- [ ] ~~Struck~~\n"
        "- [ ] Fax (won't do: nobody has one)\n- [ ] Remove the dropped tables\n"
        "- [ ] Test a bad token (invalid)\n- [ ] Cache — **SKIPPED**: too soon\n"
        "## Won't do\n- [ ] Telex\n## Deferred to v2\n- [ ] Pager\n"
    )

    assert list(order(rows)) == [
        "Show (cancelled) orders",
        "Remove the dropped tables",
        "Test a bad token (invalid)",
    ]


def test_each_after_line_counts(read):
    rows = read("- [ ] Schema\n- [ ] Config\n- [ ] Both\n  after: Schema\n  after: Config\n")

    assert rows["Both"]["after"] == ["Schema", "Config"]


def test_no_optional_value_is_fatal(read):
    rows = read(
        "title,type,priority,agent,effort,acceptance criteria,notes\n"
        f"Odd,Story,soon,Alice,3 days,It opens,{'x' * 100_001}\n"
    )

    assert rows["Odd"]["action"] == "add"
    assert all(each in rows["Odd"]["note"] for each in ("soon", "Alice", "3 days", "is cut"))


@pytest.mark.parametrize(
    "stated",
    [
        "| Task | Depends on |\n|-|-|\n| Paint | Sand, Buy paint |\n| Sand | - |",
        "Mind the rain. Paint depends on Sand and Buy paint.",
    ],
)
def test_an_order_in_a_table_or_a_sentence(read, stated):
    rows = read(f"- [ ] Paint\n- [ ] Sand\n- [ ] Buy paint\n\n## Notes\n\n{stated}\n")
    assert order(rows) == {"Sand": [], "Buy paint": [], "Paint": ["Sand", "Buy paint"]}


def test_an_order_that_cannot_be_read_is_pointed_out(read):
    rows = read("Do the sanding first.\n\n- [ ] Paint\n- [ ] Sand\n")
    assert "An order may be meant at line 1" in rows["notes"][-1]
