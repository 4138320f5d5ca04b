"""The end user's page in Chromium, on the real Hermes Agent and the real websockify."""

import base64
import threading
import time

import jwt
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.sync.client import connect

from tests.support.gateway import code, host_token, public_url
from tests.support.hermes import hermes, vnc_screen, websockify
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

SKILL = "python3 ~/.hermes/skills/dalang-jobseeker/scripts/jobseeker.py"
PICKED = f"""$({SKILL} pick | grep -o '"id": "[a-z0-9]*' | cut -c8-)"""
APPLY = f"for id in {PICKED}; do {SKILL} mark $id submitted; done"
ASK = '<<<ASK_USER:{"question":"Di kota mana?","choices":["Jakarta","Bandung"]}>>>'
JOBS = "job_url,job_title,company\n" + "".join(
    f"https://id.jobstreet.com/job/{n},Analis Data {n},PT Contoh\n" for n in range(4)
)
BAD_JOBS = f"nowhere,A,B\n,A,B\nhttps://example.com/1,A,B,C\nhttps://example.com/2,{'A' * 501},B\n"
REFUSALS = ("6: Tautan harus", "7: Tautannya kosong", "8: Selnya lebih", "9: Posisi: maksimal 500")
TABLE = "| Posisi | Tautan |\n|-|-|\n| Analis Data | https://id.jobstreet.com/job/1234567890123 |"
EMAIL, PASSWORD = "seeker@example.com", "long enough"


def choose_file(tab, button, name, content):
    with tab.page.expect_file_chooser() as chooser:
        tab.button(button).click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


@pytest.mark.long
def test_a_chat_and_a_daily_run_on_the_real_hermes(gateway, new_tab, tmp_path):
    may_report = threading.Event()
    with ScriptedModel() as model, hermes(tmp_path, model) as hermes_address:
        model.when("Carikan", {"shell": f"{SKILL} profile"}, {"say": f"Profil **siap**. {ASK}"})
        model.when("Jawaban user: Bandung", {"say": f"Baik, di Bandung.\n\n{TABLE}"})
        model.when(
            "scheduled daily run",
            {"shell": f"{SKILL} login jobstreet connected; {APPLY}"},
            {"shell": f"{SKILL} report --ok jobstreet", "until": may_report},
            {"say": "Dua lamaran terkirim."},
        )
        admin = new_tab(gateway).sign_in()
        admin.go("/assistants")
        admin.button("Set up a user").click()
        admin.field("Email").fill(EMAIL)
        admin.field("Password").fill(PASSWORD)
        admin.field("Applications a day").fill("2")
        admin.field("Hermes’s address").fill(f"http://{hermes_address()}")
        admin.button("Save").click()
        admin.button("Done").click()
        kit = gateway.cli("assistant", "kit", tmp_path / ".hermes" / "skills", "--user", EMAIL)
        assert kit.returncode == 0, kit.stderr

        def act(name):
            admin.button(f"Actions for {EMAIL}").click()
            admin.page.get_by_role("menuitem", name=name).click()

        act("Test the connection")
        admin.sees("accepts the key")
        admin.audit()

        user = new_tab(gateway, "phone")
        user.page.goto(public_url(gateway))
        user.field("Email").fill(EMAIL)
        user.field("Password").fill(PASSWORD)
        user.button("Sign in").click()
        user.button("Profil").click()
        user.field("JobStreet").check()
        user.button("Simpan").click()
        expect(user.page.get_by_text("Tersimpan.")).to_be_visible()
        user.button("Lamaran").click()
        user.button("Tambah lowongan").click()
        choose_file(user, "Pilih berkas CSV", "jobs.csv", JOBS + BAD_JOBS)
        for told in ("Masuk antrean: 4", *REFUSALS):
            expect(user.page.get_by_role("dialog")).to_contain_text(told)
        user.page.keyboard.press("Escape")

        user.button("Obrolan").click()
        choose_file(user, "Lampirkan berkas", "cv.pdf", "%PDF-1.7")
        user.sees("cv.pdf")
        user.field("Pesan").fill("Carikan lowongan")
        user.button("Kirim").click()
        user.sees("Di kota mana?")
        user.page.reload()
        user.sees("Profil siap.")
        user.audit()
        user.button("Bandung").click()
        user.sees("Baik, di Bandung.")
        expect(user.page.get_by_role("cell").get_by_role("link")).to_be_visible()
        assert "ASK_USER" not in user.page.content()
        assert "/api/v1/files/" in model.heard("user")[0]  # the same session: Hermes remembers
        assert "selected_portal" in model.heard("tool")[0]
        assert model.saw("job-seeking assistant")
        assert model.saw("Read the job seeker's profile")  # Hermes found the skill

        act("Start the daily run")
        user.sees("login jobstreet connected")
        user.button("Lamaran").click()
        user.sees("2 / 2")
        may_report.set()
        expect(user.page.get_by_role("img", name="2 terkirim, 0 gagal")).to_be_visible()
        expect(user.page.locator(".row", has_text="Antre")).to_have_count(2)
        user.page.get_by_role("button", name="Hapus Analis").first.click()
        expect(user.page.locator(".row", has_text="Antre")).to_have_count(1)
        user.audit()
        user.page.get_by_role("radio", name="EN").click()
        user.button("Portals").click()
        user.sees("Connected")
        user.button("Chat").click()
        user.sees("Dua lamaran terkirim.")

        user.expected += ["401", "409"]
        gateway.call("PATCH", f"/users/{EMAIL}", json={"password": "another password"})
        user.field("Email").fill(EMAIL)
        assert "Dua lamaran" not in user.page.content()
        user.field("Password").fill("another password")
        user.button("Sign in").click()
        user.sees("Dua lamaran terkirim.")
        gateway.call("DELETE", f"/assistants/{EMAIL}")
        user.sees("No assistant yet")


def test_the_real_websockify_takes_only_its_users_token(gateway, new_person, new_tab, tmp_path):
    person, other = new_person(gateway), new_person(gateway)
    assert code(person.http.get("/realtime/vnc")) == (404, "vnc_not_configured")
    secret = person.provisioned["vnc_secret"]
    with vnc_screen() as screen, websockify(tmp_path, secret) as address:
        url = f"ws://{address()}/websockify"
        for each in (person, other):
            gateway.call("PATCH", f"/assistants/{each.id}", json={"vnc_url": url})
        key, token = (
            base64.urlsafe_b64decode(secret),
            person.get("/realtime/vnc")["url"].split("=")[1],
        )
        claims = jwt.decode(token, key, ["HS256"])
        assert claims == {"host": "localhost", "port": 5901, "exp": claims["exp"]}
        expired = jwt.encode(claims | {"exp": 1}, key)
        for refused in (url, f"{url}?token={expired}", other.get("/realtime/vnc")["url"]):
            with pytest.raises(InvalidHandshake):
                connect(refused, proxy=None)
        brief = jwt.encode(claims | {"exp": int(time.time()) + 4}, key)
        with connect(f"{url}?token={brief}", proxy=None) as opened, pytest.raises(ConnectionClosed):
            list(iter(lambda: opened.recv(30), None))

        gateway.configure(assistant={"wrap_data": True, "language": "English"})
        signed_in = {"Authorization": f"Bearer {host_token(person.id)}"}
        user = new_tab(gateway, "phone", extra_http_headers=signed_in)
        user.page.goto(f"{person.url}/assistant#Screen")
        user.sees("Live")
        user.field("Type on the screen").fill("hé")
        user.button("Type").click()
        wait_for(lambda: screen.keys == [ord("h"), ord("é")], lambda: screen.keys)
        user.button("Chat").click()

    gateway.configure(assistant={"vnc_secret": secret})
    for each in (person, other):
        changed = gateway.call("PATCH", f"/assistants/{each.id}", json={"vnc_secret": ""})
    assert "serves several users" in changed["warnings"][0]
