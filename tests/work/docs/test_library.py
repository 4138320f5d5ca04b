import json

PNG = b"\x89PNG\r\n\x1a\n\0\0"


def test_the_library_is_live_and_searchable(server, project, repo):
    repo.commit(
        {
            ".gitignore": "private.md\n",
            ".github/pull_request_template.md": "# Refund",
            "docs/refunds.md": "\ufeff---\r\na: 1\r\n---\r\n# Refunds\r\nPaid back\r\nin full.\r\n",
            "docs/vat.MD": "```\n# Not this\n```\n# VAT\nÉté: a refund, a refund, a refund.",
            "gone.md": "# Gone",
        }
    )
    repo.write({"docs/new.md": "No heading", "private.md": "# Refund", "-n --all.md": "# Odd"})
    (repo.path / "gone.md").unlink()
    docs = f"/projects/{project}/docs"
    assert [doc["title"] for doc in server.get(docs)] == [
        "Sample",
        "Odd",
        "new.md",
        "Refunds",
        "VAT",
    ]

    def found(words):
        return [(doc["title"], doc["excerpt"]) for doc in server.get(docs, q=words)]

    assert [title for title, _ in found("REFUND")] == ["Refunds", "VAT"]
    assert found('"back in full"') == [("Refunds", "Paid back in full.")]
    assert found("ete refund") == [("VAT", "Été: a refund, a refund, a refund.")]
    assert found('"full in"') == found(".*") == []
    assert server.cli("docs", "show", "--", "-n --all.md", cwd=repo.path).stdout == "# Odd"
    assert server.http.get(f"/api{docs}/file?path=docs/new.md&download=md").text == "No heading"


def test_nothing_outside_the_listed_files_is_read(server, project, repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret.md").write_text("hidden words")
    repo.commit({".gitignore": "private.md\n", "swapped/secret.md": "# Tracked", "logo.png": PNG})
    repo.write({"private.md": "hidden words", "blob.md": b"a\0b", "huge.md": "a" * (2**21 + 1)})
    (repo.path / "swapped").rename(repo.path / ".old")
    (repo.path / "swapped").symlink_to(outside)
    for name in ("link.md", "link.png"):
        (repo.path / name).symlink_to(outside / "secret.md")
    docs = f"/projects/{project}/docs"

    def status(path, what="file", **more):
        return server.http.get(f"/api{docs}/{what}", params={"path": path, **more}).status_code

    for path in ("../outside/secret.md", str(outside / "secret.md"), ".git/x.md", ".gitignore"):
        assert status(path) == 422
    for path in ("private.md", "swapped/secret.md", "*.md", ":(top)README.md", "--output=x.md"):
        assert status(path) == 404
    for path, notice in {
        "link.md": "not followed",
        "blob.md": "binary",
        "huge.md": "2 MiB",
    }.items():
        shown = server.get(f"{docs}/file", path=path)
        assert shown["text"] is None
        assert notice in shown["notice"]
        assert status(path, download="md") == 409
    assert server.get(docs, q="hidden") == []
    image = server.http.get(f"/api{docs}/image?path=logo.png")
    assert image.content == PNG
    assert "sandbox" in image.headers["content-security-policy"]
    assert [status(path, "image") for path in ("link.png", "../a.png", "README.md")] == [
        409,
        422,
        422,
    ]
    token = server.post("/tokens", name="tasks only", capabilities=["tasks:read"])["token"]
    assert server.client(token).get(f"/api{docs}").status_code == 403


def test_coverage_follows_links_from_the_index(server, project, repo):
    repo.commit(
        {
            "docs/README.md": "[A](adr/) [B][b] [C](lost.md) [D](https://example.com/alone.md)\n"
            "`[E](alone.md)` <!-- [F](alone.md) -->\n\n[b]: /docs/two%20words.md#top",
            "docs/adr/README.md": '<a href="1.md">One</a> [Up](../README.md)',
            "docs/adr/1.md": "# One",
            "docs/two words.md": "# Two",
            "docs/alone.md": "[Top](../README.md)",
        }
    )
    docs = f"/projects/{project}/docs"
    found = server.get(f"{docs}/coverage")
    assert (found["index"], found["total"], found["percent"]) == ("docs/README.md", 6, 66.6)
    assert found["unlinked"] == ["README.md", "docs/alone.md"]
    assert found["broken"] == [{"path": "docs/README.md", "target": "docs/lost.md"}]
    no_server = {"DALANG_HOME": str(repo.path / "none")}
    scan = server.cli("docs", "scan", "--json", "--min", 70, cwd=repo.path / "docs", env=no_server)
    assert (scan.returncode, json.loads(scan.stdout)) == (1, found)

    assert server.refusal("PUT", f"{docs}/index", path="../a.md")["code"] == "outside_path"
    server.call("PUT", f"{docs}/index", json={"path": "docs/alone.md"})
    assert "docs/alone.md leads to 2 of 6" in server.cli("docs", "scan", cwd=repo.path).stdout
    server.call("PUT", f"{docs}/index", json={"path": None})
    assert server.get(f"{docs}/coverage") == found
    assert repo.git("status", "--porcelain") == ""
