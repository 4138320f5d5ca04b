import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.long]

GUIDE = f"""# Guide

<img src="https://example.com/seen.png" alt="Far away" onerror="alert(1)"> <script>alert(2)</script>

| Step | Command |
|-|-|
| Refund | `{"long" * 60}` |

```mermaid
graph LR
  Cart --> Paid
```

```mermaid
graph LR
  Broken --> -- ]
```
"""
ADVICE = json.dumps({"escalation": {"target": "bug", "prefill": {"title": "Add the index"}}})


def test_reading_the_docs_and_escalating_an_audit(server, project, repo, new_tab):
    repo.commit({"docs/README.md": "# Index\n[The guide](guide.md)", "docs/guide.md": GUIDE})
    script = f"mkdir docs/audits; printf '# Slow\\n```\\n%s\\n```' '{ADVICE}' > $DALANG_DOCUMENT"
    audit = server.start_task(project, script, title="Why slow?", flow="audit")
    tab = new_tab(server, "phone").sign_in()

    tab.go(f"/docs?project={project}")
    tab.sees("2 of 3 linked")
    tab.field("Search the docs").fill("the guide")
    tab.page.get_by_role("link", name="Index").tap()
    tab.page.get_by_role("link", name="The guide", exact=True).tap()
    diagram = tab.page.get_by_role("img", name="Diagram")
    expect(diagram).to_have_js_property("complete", True)
    assert diagram.evaluate("image => image.naturalWidth") > 0
    expect(tab.page.get_by_role("figure")).to_contain_text("Broken --> -- ] This diagram could not")
    boxes = tab.page.locator(".document-text, .markdown :is(table, pre)")
    assert boxes.evaluate_all("all => all.every((box) => box.scrollWidth <= box.clientWidth)")
    tab.audit()
    with tab.page.expect_download() as download:
        tab.button("Download as .md").tap()
    assert Path(download.value.path()).read_text() == GUIDE

    tab.go(f"/tasks/{audit['id']}?tab=docs")
    tab.button("Fix a bug").tap()
    tab.button("Add to backlog").tap()
    expect(tab.page.get_by_role("link", name="Add the index")).to_be_visible()
    tab.audit()
