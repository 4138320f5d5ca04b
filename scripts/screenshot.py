"""Remake docs/screenshot.png from a real `dalang demo`: `python -m scripts.screenshot`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import chromium

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.png"


def photograph(link: str) -> None:
    """Taken once the demo rests: work has landed, a landing is refused, and a question waits."""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 1040}, color_scheme="light")
        page.goto(link)
        totals = page.get_by_role("navigation", name="Totals")
        expect(totals).to_have_text(re.compile(r"2 need you\s*1 running\s*1 to land\s*2 landed"))
        page.reload()  # without the toasts that came meanwhile
        expect(page.get_by_role("region", name="Timeline").get_by_role("link")).to_have_count(4)
        page.wait_for_load_state("networkidle")
        page.screenshot(path=TARGET)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-u", "-m", "dalang", "demo", "--no-open", "--keep", folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as demo:
            try:
                photograph(next(line.split()[-1] for line in demo.stdout if "/signin#" in line))
            finally:
                demo.terminate()
                demo.communicate()
    print(f"Wrote {TARGET}")


if __name__ == "__main__":
    main()
