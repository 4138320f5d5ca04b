import json
from concurrent.futures import ThreadPoolExecutor

from dalang.automation.lead import chains
from tests.support.in_process import app_at
from tests.support.waiting import wait_for


def ask(server, project, question, **fields):
    body = {"project": project, "question": question, **fields}
    return server.http.post("/api/lead/ask", json=body)


def test_advice_is_trimmed_and_the_trail_keeps_all_of_it(server, project, lead):
    references = ["README.md", "../secret", "/etc/passwd", "a/../../b", "https://x", "~/.ssh"]
    long = "Because\n  so. " * 100
    lead.when_asked("stores", "2", "red", reason=long, references=references, missing="How big?")
    options = ["Postgres", "SQLite", "Redis"]

    arguments = [f"--option={option}" for option in options]
    done = server.cli("lead", "ask", "Which stores?", *arguments, "--max=2", "--project", project)

    assert done.stdout == "SQLite, Redis\n", done.stderr
    [kept] = server.get("/lead/decisions", project=project)
    assert (kept["reason"], kept["references"]) == (long, ["README.md"])
    assert kept["confidence"] == "low"
    told = server.get("/notifications")[0]
    assert (told["title"], told["body"][:8]) == ("The lead asks you: Which stores?", "How big?")
    assert "at most 240 characters" in lead.prompts()[0]

    void = ask(server, project, "Which stores?", options=options).json()
    assert (void["result"], void["choices"]) == ("rejected", [])
    assert void["reason"][479:] == "… 2 of the options were chosen, and it must be 1."
    assert ask(server, project, "Which?", options=options, min_choices=4).status_code == 400


def test_each_failure_has_its_status_and_its_cause_in_the_trail(server, project, lead):
    lead.replies("garbled", "I would say yes")
    assert ask(server, project, "garbled").status_code == 502
    assert ask(server, project, "unscripted").status_code == 502
    lead.hold("slow")
    server.configure(lead={"timeout": 0.2})
    assert ask(server, project, "slow").status_code == 504
    server.configure(lead={"paused": True})
    server.call("PUT", f"/projects/{project}/lead", json={"enabled": True, "land": True})
    assert "paused" in server.refusal("POST", "/lead/ask", project=project, question="x")["message"]
    token = server.post("/tokens", name="reader", capabilities=["tasks:read"])["token"]
    body = {"project": project, "question": "x"}
    assert server.client(token).post("/api/lead/ask", json=body).status_code == 403

    trail = server.get("/lead/decisions", project=project)
    assert [row["result"] for row in trail] == ["timed_out", "failed", "invalid"]
    assert trail[1]["notes"] == ["lead exited with 1.\nstderr: No reply was scripted."]
    assert trail[2]["notes"][0].endswith("I would say yes")


def test_twelve_asks_take_turns_in_order_past_a_slow_one(server, project, lead):
    lead.when_asked("Ask")
    slow, rest = lead.hold("Ask slow"), lead.hold("Ask number")
    questions = ["Ask slow", *(f"Ask number {n}." for n in range(11))]

    def load():
        return (status := server.get("/lead"))["deciding"], status["waiting"]

    with ThreadPoolExecutor(12) as pool:
        replies = []
        for question in questions:
            replies.append(pool.submit(ask, server, project, question))
            wait_for(lambda: sum(load()) == len(replies))
        assert load() == (2, 10)
        server.configure(lead={"queue_wait": 0.05})
        busy = ask(server, project, "Ask too many")
        assert (busy.status_code, busy.json()["error"]["retryable"]) == (503, True)
        assert busy.headers["Retry-After"]
        assert len(lead.prompts()) <= 2
        rest.unlink()
        assert all(reply.result().is_success for reply in replies[1:])
        slow.unlink()
        assert replies[0].result().is_success

    trail = reversed(server.get("/lead/decisions", project=project))
    assert [row["question"] for row in trail] == [*questions[1:], "Ask slow"]


async def test_a_chain_remembers_its_steps_until_it_is_submitted_or_expires(server, project, lead):
    lead.when_asked("First", decision="Use the blue one")
    lead.when_asked("Second")
    chain, forgotten = (server.post("/lead/chains", project=project)["id"] for _ in "12")
    for question in ("First", "Second"):
        assert ask(server, project, question, chain=chain).json()["chain_id"] == chain
    assert "Use the blue one" in lead.prompts("Second")[0]
    assert [row["state"] for row in server.get("/lead/chains")[:2]] == ["waiting", "partial"]

    submitted = json.loads(server.cli("lead", "chain", "submit", chain, "--json").stdout)
    assert (submitted["state"], len(submitted["decisions"])) == ("finished", 2)
    async with app_at(server.home, days_later=1).running(reconcile=False) as app:
        await app.db.write(chains.expire)
    server.restart()

    for closed, state in ((chain, "finished"), (forgotten, "cancelled")):
        refusal = ask(server, project, "First", chain=closed)
        assert (refusal.status_code, state in refusal.text) == (409, True)
