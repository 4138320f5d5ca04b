from concurrent.futures import ThreadPoolExecutor

from dalang.work.stalls import reminders
from tests.support.in_process import app_at


def test_an_ignored_reminder_puts_the_run_in_the_inbox_with_a_way_on(agent):
    agent.stop("I will start on it.")
    assert "The phase Do is not reported." in agent.next_prompt()
    agent.stop("OK.")

    question = agent.question()
    assert "It said: I will start on it." in question["text"]
    assert f"dalang task done {agent.task['id']}" in question["text"]
    assert (len(agent.states()), agent.unread()) == (1, ["Stopped unfinished: A task"])
    agent.answer(question, "1")
    assert (agent.next_prompt(), agent.unread()) == ("Go on", [])


def test_a_question_that_is_not_recognised_reaches_the_inbox_all_the_same(server, agent):
    agent.stop("Sag mir bitte, welche Datenbank ich nehmen soll.")
    agent.next_prompt()
    agent.stop("Ich warte auf deine Antwort.")

    assert "welche Datenbank" in agent.question()["text"]
    assert [call["need"] for call in server.get("/inbox")] == ["question"]


def test_an_offer_becomes_the_question_only_if_the_reminder_does_not_settle_it(agent):
    agent.stop("Would you like me to delete the old table?")
    agent.next_prompt()
    agent.stop("OK.")

    assert agent.question()["text"] == "Would you like me to delete the old table?"


def test_an_open_box_of_the_plan_gets_a_reminder(start):
    agent = start(flow="bug")
    agent.write("docs/plans/fix.md", "- [ ] Add a test\n")
    for _ in agent.task["phases"]:
        agent.report()
    agent.stop("Fixed.")

    assert "The plan has 1 open box." in agent.next_prompt()


def test_a_persons_message_closes_the_question(agent):
    agent.stop("Which colour?")
    question = agent.question()

    agent.send("Blue")

    agent.wait_question(question, state="closed")
    assert agent.run()["status"] == "working"


def test_a_wake_by_the_cli_is_no_answer(agent):
    agent.stop("Which colour?")
    agent.question()
    agent.fire("UserPromptSubmit", prompt="<task-notification>ended</task-notification>")
    agent.stop("OK.")

    assert agent.question()["text"] == "Which colour?"


def test_marking_it_done_closes_the_question_and_keeps_the_wish_to_land(server, repo, start):
    agent = start(land_when_done=True)
    agent.write("work", "done")
    agent.stop("Is that all right?")

    server.post(f"/tasks/{agent.task['id']}/done", confirm=True)

    server.wait_landing(agent.task, "landed")
    assert ("work" in repo.files(), agent.questions()) == (True, [])


async def test_a_chat_in_the_terminal_rests_until_the_person_has_gone(server, agent):
    agent.fire("UserPromptSubmit", prompt="Wait, let us talk")
    agent.stop("What would you like to know?")
    assert (agent.run()["status"], agent.questions(), agent.states()) == ("idle", [], [])

    server.stop()
    async with app_at(server.home, days_later=1).running(reconcile=False) as app:
        await reminders.RECONCILER.step(app, agent.run_id)

    server.start()
    assert agent.question()["text"] == "What would you like to know?"


def test_a_pause_gets_no_reminder(server, agent):
    server.configure(checkpoints={"pause_timeout": 60})
    with ThreadPoolExecutor() as person:
        pausing = person.submit(server.post, f"{agent.path}/pause")
        assert "Pause now" in agent.next_prompt()
        agent.stop("Saved. Shall I go on tomorrow?")

    assert (pausing.result()["status"], agent.questions(), len(agent.states())) == ("parked", [], 1)
