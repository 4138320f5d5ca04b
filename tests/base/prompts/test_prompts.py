import json

import pytest

from dalang.base.prompts.templates import BrokenPrompt, Prompts, shipped

BRIEF = ".dalang/prompts/tasks/brief.md"


def test_every_template_says_when_it_is_used_and_is_valid_as_its_own_override(server):
    assert all(prompt["description"] for prompt in server.get("/prompts"))
    copies = Prompts("main", {name: text.encode() for name, text in shipped().items()})
    for name in shipped():
        copies.check(name)


def test_an_override_comes_from_the_base_branch_and_each_launch_keeps_its_words(
    server, project, repo
):
    copied = server.cli("prompt", "copy", "tasks/brief", cwd=repo.path)
    assert (copied.returncode, repo.read(BRIEF)) == (0, shipped()["tasks/brief"])
    repo.commit({BRIEF: "First: {{ task.title }}\n{{ task.body }}"})
    script = f"echo 'The agent wrote this' > {BRIEF}; git commit -qam Mine; exit 1"
    task = server.start_task(project, script, title="{{ 7 * 7 }}")
    server.wait_status(task, "failed")

    repo.commit({BRIEF: "Second\ntrue"})
    server.post(f"/tasks/{task['id']}/start")
    server.wait_done(task)

    assert server.get(f"/runs/{task['run_id']}/prompt")["prompt"] == "Second\ntrue"
    first = ("run", "prompt", task["run_id"], "--launch", task["run"]["launch_id"], "--json")
    assert json.loads(server.cli(*first).stdout)["prompt"] == f"First: {{{{ 7 * 7 }}}}\n{script}"


def test_a_broken_override_refuses_the_start_and_is_listed(server, project, repo):
    repo.commit({BRIEF: "Fine\n{% if %}", ".dalang/prompts/tasks/breif.md": "A slip"})
    refusal = server.refusal("POST", "/tasks", project=project, title="T", start=True)
    assert f"{BRIEF} on branch main" in refusal["message"]
    assert "tasks/brief:2" in refusal["message"]
    broken = [each["name"] for each in server.get("/prompts", project=project) if each["problem"]]
    assert broken == ["tasks/breif", "tasks/brief"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"{{ task.titel }}", "undefined value"),
        (b"{{ task.__class__ }}", "undefined value"),
        (b"{% include 'README.md' %}", "not found"),
        (b"{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}", "fuel"),
        ("é".encode("utf-16"), "not UTF-8"),
        (None, "64 KiB"),
    ],
)
def test_a_template_reaches_nothing_but_its_values(source, cause):
    with pytest.raises(BrokenPrompt, match=cause):
        Prompts("main", {"tasks/brief": source}).render("tasks/brief", task={"title": "T"})
