import io
import re
import zipfile

from tests.support.gateway import code

PDF = b"%PDF-1.7\n"


def archive(member):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
        zipped.writestr(member, "")
    return content.getvalue()


def upload(person, name, content):
    return person.http.post("/upload", files={"file": (name, content)})


def test_a_file_is_stored_and_fetched_with_no_login(gateway, person):
    anyone = gateway.client()
    for name, content, stored, media_type in [
        ("../Résumé (1).PDF", PDF.ljust(10 * 2**20), "Resume_1.PDF", "application/pdf"),
        ("履歴書.docx", archive("word/document.xml"), "file.docx", "application/vnd.openxml"),
        ("a" * 300 + ".Jpeg", b"\xff\xd8\xff\xe0", "a" * 95 + ".Jpeg", "image/jpeg"),
    ]:
        reply = upload(person, name, content).json()
        assert reply["name"] == name
        assert re.fullmatch(rf"{person.url}/api/v1/files/\d+-[0-9a-f]{{32}}-{stored}", reply["url"])
        fetched = anyone.get(reply["url"])
        assert fetched.content == content
        assert fetched.headers["content-type"].startswith(media_type)
        assert fetched.headers["content-disposition"].startswith("inline")
    (gateway.home.root / "beside.pdf").write_bytes(PDF)
    for name in (
        "unknown.pdf",
        "..%2Fbeside.pdf",
        "%2E%2E",
        "a/b.pdf",
        "%00.pdf",
        "a" * 999 + ".pdf",
    ):
        assert code(anyone.get(f"{person.url}/api/v1/files/{name}")) == (404, "not_found")
    gateway.configure(public={"url": "https://jobs.example/"})
    assert upload(person, "cv.pdf", PDF).json()["url"].startswith("https://jobs.example/api/v1/")


def test_other_kinds_and_sizes_are_refused(person):
    for name, content in [
        ("a.html", b"<p>"),
        ("pdf", PDF),
        ("a.png", PDF),
        ("a.docx", archive("x")),
    ]:
        assert code(upload(person, name, content)) == (422, "unsupported_file")
    assert code(upload(person, "a.pdf", PDF.ljust(10 * 2**20 + 1))) == (413, "too_large")
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
    unfinished = person.http.post(
        "/upload",
        content=iter([start, *[b" " * 2**20] * 11]),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert code(unfinished) == (413, "too_large")
    assert code(person.http.post("/upload", json={})) == (422, "invalid_input")
