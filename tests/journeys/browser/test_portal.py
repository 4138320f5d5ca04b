import pytest
from playwright.sync_api import expect

from tests.support.gateway import public_url
from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.scripted_model import ScriptedModel

pytestmark = [pytest.mark.slow, pytest.mark.long]
IDEA = "Saya ingin menjual kartu hadiah <img src=x onerror=alert(1)>"
REPLY = "Ide bagus. Berapa nilainya: **Rp50.000** dan/atau Rp100.000?"
DRAFT = "# Kartu hadiah\n\n## Masalah\n\nPelanggan tidak bisa memberi hadiah."


def test_a_clients_brainstorm_reaches_the_admin_as_a_draft(gateway, repo, new_tab, tmp_path):
    project = gateway.add_project(repo, name="Toko Roti")
    admin = new_tab(gateway).sign_in()
    admin.go("/clients")
    admin.button("Share a project").click()
    admin.field("Project").select_option(project)
    admin.field("Client's email").fill("ann@example.com")
    admin.field("Password").fill("long enough")
    admin.button("Share").click()
    admin.sees("0 of 5 brainstorms")

    client = new_tab(gateway, "phone", locale="id-ID")
    client.page.goto(public_url(gateway))
    client.field("Email").fill("ann@example.com")
    client.field("Kata sandi").fill("long enough")
    client.button("Masuk").tap()
    client.sees("Belum ada pekerjaan")
    gateway.post("/tasks", project=project, title="Bayar dengan kartu")
    client.sees("Bayar dengan kartu")
    second = gateway.add_project(Repo.create(tmp_path.resolve() / "warung"), name="Warung")
    gateway.post(f"/portal/admin/projects/{second}/grants", user="ann@example.com")
    expect(client.page.get_by_role("combobox").get_by_role("option")).to_have_text(
        ["Toko Roti", "Warung"]
    )
    client.audit()

    with ScriptedModel() as model:
        RealAgent("claude", gateway, model, tmp_path / "agent-home")
        model.when("The brainstorm is over", {"say": DRAFT})
        model.when("kartu hadiah", {"say": REPLY})
        client.button("Obrolan").tap()
        client.page.get_by_role("link", name="Bahas sebuah ide").tap()
        client.field("Pesan").fill(IDEA)
        client.button("Kirim").tap()
        client.sees("Berapa nilainya: Rp50.000 dan/atau Rp100.000?")
        client.audit()
        client.button("Kirim ke tim").tap()
        client.page.get_by_role("dialog").get_by_role("button", name="Kirim").tap()
        client.sees("Sudah dikirim")

    waiting = admin.page.get_by_role("region", name="Drafts that wait for you")
    waiting.get_by_role("link", name="Kartu hadiah").click()
    admin.sees("Pelanggan tidak bisa memberi hadiah.")
    admin.sees(IDEA)
    admin.button("Accept").click()
    admin.button("Make the job").click()
    expect(admin.page.get_by_role("link", name="Open the job")).to_be_visible()
    client.sees("Diterima")

    client.button("Ubah kata sandi").tap()
    client.field("Kata sandi saat ini").fill("long enough")
    client.field("Kata sandi baru").fill("longer still")
    client.button("Simpan").tap()
    expect(client.page.get_by_text("Kata sandi Anda sudah diubah.")).to_be_visible()
    with gateway.client() as http:
        login = {"email": "ann@example.com", "password": "longer still"}
        assert http.post("/api/auth/login", json=login).status_code == 204
