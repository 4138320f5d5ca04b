import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest

from dalang.assistant.jobseeker.job_links import identity
from tests.support.gateway import SHARED_TOKEN, code


def job(number):
    return f"https://id.jobstreet.com/job/{number}"


def add(person, number, status="queued"):
    fields = {"job_url": job(number), "job_title": "Analyst", "company": "Acme", "status": status}
    return person.machine.post("/applications", json={"user_id": person.id, **fields})


def change(person, **fields):
    return person.machine.patch("/applications/status", json=fields)


def picked(person, **query):
    return person.machine.get("/applications", params=query).json()["data"]["applications"]


QUOTA = {"used_today": 1, "limit_per_day": 2, "remaining_today": 1}
QUOTA |= {"window_days": 30, "total_used": 1, "total_limit": 150}


@pytest.fixture
def seeker(gateway, new_person):
    """They may apply twice a day, and have `queued` jobs 0, 1 and 2."""
    seeker = new_person(gateway, daily_quota=2)
    seeker.queued = [add(seeker, number).json()["id"] for number in range(3)]
    return seeker


def test_a_job_is_added_once_and_not_as_failed(seeker):
    assert code(add(seeker, 0, "submitted")) == (409, "duplicate")
    assert code(add(seeker, 9, "failed")) == (422, "invalid_status")


def test_no_more_jobs_are_picked_than_the_quota_allows(seeker):
    assert len(picked(seeker, status="queued", random=1, limit=50)) == 2


def test_a_submission_counts_once(seeker):
    seeker.listen()
    first = seeker.queued[0]
    for _ in "12":
        assert change(seeker, id=first, status="submitted").json() == {"updated": True, "id": first}
    assert seeker.get("/quota") == seeker.machine.get("/quota").json() == QUOTA
    assert seeker.hear("quota.updated") == [{"type": "quota.updated", "run_id": None, **QUOTA}]
    assert code(change(seeker, id=first, status="failed")) == (409, "already_submitted")


def test_a_change_names_one_application_and_a_later_status(seeker):
    second = seeker.queued[1]
    assert code(change(seeker, id=second, status="queued")) == (422, "invalid_status")
    assert code(change(seeker, id=second, job_url=job(1), status="failed")) == (
        422,
        "invalid_input",
    )
    assert code(change(seeker, id=404, status="failed")) == (404, "not_found")
    by_address = change(seeker, user_id=int(seeker.id), job_url=job(1), status="skipped")
    assert by_address.json()["id"] == second


def test_a_spent_quota_stops_applications_but_not_the_chat(seeker):
    first, second, third = seeker.queued
    change(seeker, id=first, status="submitted")
    change(seeker, id=second, status="skipped")
    reply = add(seeker, 3, "submitted")
    full = QUOTA | {"used_today": 2, "remaining_today": 0, "total_used": 2}
    assert reply.status_code == 201
    assert reply.json() == {"accepted": True, "id": ANY, "status": "submitted", "quota": full}
    assert code(add(seeker, 4, "submitted")) == (403, "quota_exceeded")
    assert code(change(seeker, id=third, status="submitted")) == (403, "quota_exceeded")
    assert picked(seeker, status="queued") == []
    assert [row["status"] for row in picked(seeker)] == [
        "submitted",
        "queued",
        "skipped",
        "submitted",
    ]
    assert seeker.say("Quota never blocks chat").status_code == 202


def test_a_person_sees_what_was_submitted(person):
    first = add(person, 0).json()["id"]
    change(person, id=first, status="submitted")
    now = pytest.approx(time.time(), abs=120)
    assert person.get("/applications", status="submitted")[-1] == {
        "id": first,
        "user_id": person.id,
        "portal": "jobstreet",
        "job_title": "Analyst",
        "job_url": job(0),
        "company": "Acme",
        "status": "submitted",
        "applied_at": now,
        "created_at": now,
    }


def test_fifty_submissions_at_once_against_a_quota_of_five(person):
    queued = [add(person, number).json()["id"] for number in range(25)]

    def submit(number):
        if number % 2:
            return change(person, id=queued[number // 2], status="submitted")
        return add(person, 100 + number, "submitted")

    with ThreadPoolExecutor(50) as pool:
        replies = Counter(r.is_success or code(r) for r in pool.map(submit, range(50)))
    assert replies == {True: 5, (403, "quota_exceeded"): 45}
    assert len(picked(person, status="submitted")) == person.get("/quota")["used_today"] == 5


def test_one_user_reads_nothing_of_anothers(gateway, person, new_person):
    other, theirs = new_person(gateway), {"user_id": person.id}
    application = add(person, 1).json()["id"]
    person.say("Mine")
    person.http.put("/profile", json={"profile": {"city": "Bandung"}})
    writes = {
        "/applications": {"job_url": job(2), "status": "submitted"},
        "/portal-status": {"portal": "jobstreet", "status": "connected"},
        "/daily-report": {"date": "2030-01-01"},
    }
    shared = person.machine_with(SHARED_TOKEN)
    for path, body in writes.items():
        assert code(other.machine.post(path, json=body | theirs)) == (403, "forbidden")
        assert shared.post(path, json=body | theirs).status_code == 201
    for path in ("/applications", "/quota", "/user-profile"):
        assert code(other.machine.get(path, params=theirs)) == (403, "forbidden")
        assert shared.get(path, params=theirs).status_code == 200
        assert code(shared.get(path)) == (422, "invalid_input")
        assert code(person.machine_with("").get(path, params=theirs)) == (401, "unauthenticated")
    assert change(other, id=application, status="failed").status_code == 404
    for path in ("/applications", "/portal-status", "/daily-reports"):
        assert (other.get(path, **theirs), bool(person.get(path))) == ([], True)
    assert other.get("/chat", **theirs)["turns"] == []
    assert other.get("/profile", **theirs)["profile"]["city"] == ""
    assert other.get("/quota", **theirs)["used_today"] == 0


def offered(person):
    return person.machine.get("/portals").json()["portals"]


def test_six_portals_come_ready_and_one_has_a_login_marker(person):
    jobstreet, *rest = offered(person)
    assert [jobstreet[key] for key in ("url", "marker_type", "marker_name", "marker_value")] == [
        "https://id.jobstreet.com/",
        "name_contains_value",
        "is.authenticated",
        "true",
    ]
    assert [each["slug"] for each in rest if not each["marker_name"]] == [
        "linkedin",
        "indeed",
        "glints",
        "kalibrr",
        "techinasia",
    ]


def test_a_portal_is_offered_only_while_it_is_enabled(gateway, person):
    before = offered(person)
    gateway.post("/v1/admin/portals", slug="Karir", url="https://www.karir.example/", sort_order=0)
    assert (offered(person)[0]["slug"], offered(person)[0]["domain"]) == ("karir", "karir.example")
    person.http.put("/profile", json={"selected_portal": ["karir", "glints"]})
    gateway.call("PUT", "/v1/admin/portals/karir", json={"enabled": False})
    assert person.machine.get("/user-profile").json()["selected_portal"] == ["glints"]
    assert offered(person) == before
    gateway.call("DELETE", "/v1/admin/portals/karir")
    assert gateway.get("/v1/admin/portals") == before


def test_a_profile_is_changed_part_by_part(person):
    wishes = {"profile": {"keywords": ["sql"], "salary_min": 9}, "selected_portal": ["glints"]}
    person.http.put("/profile", json=wishes)
    person.http.put("/profile", json={"cv_url": "https://files.example/cv.pdf"})
    assert person.http.put("/profile", json={"cv_url": "javascript:1"}).status_code == 422

    blank = dict.fromkeys(("level", "city", "province", "work_type"), "")
    assert person.machine.get("/user-profile").json() == {
        "profile": blank | {"levels": [], "exclude_companies": []} | wishes["profile"],
        "selected_portal": ["glints"],
        "photo_url": "",
        "cv_url": "https://files.example/cv.pdf",
    }


def test_the_last_report_of_a_portals_login_is_shown(person):
    def report(status, **more):
        return person.machine.post(
            "/portal-status", json={"portal": "jobstreet", "status": status, **more}
        )

    assert report("connected", display_name="A. Seeker").status_code == 201
    again = report("expired", verified_at=1_900_000_000)
    assert (again.status_code, again.json()) == (200, {"accepted": True})
    assert report("asleep").status_code == 422
    shown = {"portal": "jobstreet", "name": "JobStreet", "status": "expired"}
    assert person.get("/portal-status") == [
        shown | {"display_name": "A. Seeker", "verified_at": 1_900_000_000}
    ]


def test_reports_and_wrapping(gateway, person):
    person.listen()
    figures = {"date": "2030-01-02", "applied": 2, "failed": 1, "quota_left": 3}
    figures |= {"portals_ok": ["jobstreet"], "portals_expired": 0, "no_match": False}
    for body in (figures, {"date": "2030-01-01"}):
        person.machine.post("/daily-report", json=body)
    assert person.hear("daily_report") == [{"type": "daily_report", "run_id": None, **figures}]
    reports = person.get("/daily-reports")
    assert [each["date"] for each in reports] == ["2030-01-02", "2030-01-01"]

    gateway.configure(assistant={"wrap_data": True})
    assert person.get("/daily-reports") == {"data": reports}
    assert person.machine.get("/applications").json() == {"data": {"applications": []}}
    assert add(person, 1).json()["data"]["accepted"]
    assert code(add(person, 1)) == (409, "duplicate")


def test_jobs_from_a_spreadsheet(gateway, person):
    assert person.http.post("/applications", json={"job_url": job(1)}).json()["status"] == "queued"
    content = (
        "\ufeffLowongan saya\r\nPosisi;Perusahaan; Job URL ;Gaji\r\n;;;\r\n"
        f'Old;Acme;{job(1)};\r\n"Data; BI";\x1b[1mPT Kopi; https://www.linkedin.com/jobs/2 ;9\r\n'
        "No link;Acme;;\r\nScript;Acme;javascript:1;\r\n"
    )
    result = gateway.post(f"/assistants/{person.email}/applications/import", content=content)
    assert (result["added"], result["duplicates"], result["ignored_columns"]) == (1, 1, ["Gaji"])
    assert [each["line"] for each in result["refused"]] == [6, 7]
    newest = person.get("/applications")[0]
    assert (newest["job_title"], newest["company"], newest["portal"]) == (
        "Data; BI",
        "PT Kopi",
        "linkedin",
    )
    assert "job_url" in person.http.post("/applications/import", json={"content": "a,b"}).text


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("a.example/job/1", "www.A.example/job/1/?utm_source=mail&fbclid=x", True),
        ("a.example/job/1", "a.example/job/1?type=standard&ref=search#sol=a1", True),
        ("a.example/view?jk=a1&hl=en", "a.example/view?hl=en&from=serp&jk=a1&tk=9", True),
        ("a.example/jobs/analyst", "a.example/jobs/analyst?ref=newsletter", True),
        ("a.example/view?jk=a1", "a.example/view?jk=b2", False),
        ("a.example/jobs?ref=A1", "a.example/jobs?ref=B2", False),
        ("a.example/careers#analyst", "a.example/careers#cook", False),
        ("a.example/v2/#/job/1", "a.example/v2/#/job/2", False),
    ],
)
def test_which_links_lead_to_the_same_job(one, other, same):
    assert (identity(f"http://{one}") == identity(f"https://{other}")) == same


def test_a_tracked_link_is_a_duplicate_and_only_a_queued_job_can_be_removed(
    gateway, person, new_person
):
    queued, sent = (add(person, number).json()["id"] for number in (1, 2))
    assert code(add(person, "1?utm_source=mail")) == (409, "duplicate")
    assert change(person, job_url=job("2?ref=search"), status="submitted").json()["id"] == sent

    assert code(person.http.delete(f"/applications/{sent}")) == (409, "not_queued")
    assert new_person(gateway).http.delete(f"/applications/{queued}").status_code == 404
    assert person.http.delete(f"/applications/{queued}").is_success
    assert [each["id"] for each in person.get("/applications")] == [sent]
