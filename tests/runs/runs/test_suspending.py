"""An agent that is suspended is continued. A shell's jobs are its user's."""

import psutil
import pytest

from tests.support.talk import Talk


@pytest.mark.parametrize("stop", ["kill -STOP $$", "kill -STOP 0", "sh -c 'kill -STOP $$'; true"])
def test_a_stopped_agent_goes_on(server, project, stop):
    server.wait_done(server.start_task(project, stop))


@pytest.mark.parametrize("signal", ["TSTP", "TTIN", "TTOU"])
def test_an_agent_that_waits_to_be_continued_is(server, project, signal):
    script = f"trap 'exit 0' CONT; kill -{signal} 0; while :; do sleep 0.1; done"
    server.wait_done(server.start_task(project, script))


def test_a_shell_keeps_its_job_control(server, project):
    run = server.post("/runs", project=project, kind="shell")
    talk = Talk(server, {"run_id": run["id"]})
    talk.wait_status("working")
    talk.press("sleep 6543", "Enter")
    [job] = talk.until(lambda: server.running("6543"))
    talk.press("C-z")
    talk.wait_screen("Stopped")
    assert job.status() == psutil.STATUS_STOPPED
