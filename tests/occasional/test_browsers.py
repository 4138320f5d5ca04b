"""From a fresh home to landed work in Firefox and WebKit, which Playwright cannot drive here."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.occasional.programs import desktop, running
from tests.support.programs import free_port
from tests.support.waiting import wait_for

AGENT = (
    'echo "mixing the paint"; colour=$(dalang ask "Which colour?" --choice Red --choice Blue); '
    'echo "waiting for a word"; read -r word; echo "and for one more"; read -r more; '
    'echo "$colour, $word, $more" > fence.txt'
)
NOTE_PROBLEMS = """
window.problems = [];
addEventListener("error", (event) => problems.push(event.message));
addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => problems.push(event.violatedDirective));
"""


def firefox(port):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    return ["geckodriver", "--port", port, "--websocket-port", free_port()], options


def webkit(port):
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return ["WebKitWebDriver", f"--port={port}"], options


class Page:
    def __init__(self, driver):
        self.driver = driver

    def until(self, xpath, act):
        """Acts on the element once it is there, and again if React replaced it meanwhile."""

        def acted():
            with suppress(WebDriverException):
                found = self.driver.find_element(By.XPATH, xpath)
                return found.is_enabled() and act(found) is not False
            return False

        wait_for(acted, lambda: f"{xpath} in {self.driver.find_element(By.TAG_NAME, 'body').text}")

    def press(self, name):
        named = f"normalize-space(text())='{name}' or normalize-space()='{name}'"
        self.until(f"(//button|//a|//label)[{named} or @aria-label='{name}']", lambda e: e.click())

    def fill(self, label, text):
        labelled = f"@id=//label[normalize-space()='{label}']/@for or @aria-label='{label}'"
        self.until(f"(//input|//textarea)[{labelled}]", lambda field: field.send_keys(text))

    def sees(self, text, within="//main"):
        self.until(within, lambda e: text in e.get_property("textContent").replace("\xa0", " "))


@pytest.fixture(params=[firefox, webkit])
def page(request, tmp_path):
    command, options = request.param(port := free_port())
    with (
        desktop(tmp_path, free_port(), "1440x1000") as display,
        running(command, tmp_path, port, DISPLAY=display),
        webdriver.Remote(f"http://127.0.0.1:{port}", options=options) as driver,
    ):
        driver.set_window_size(1400, 950)
        yield Page(driver)


@pytest.mark.timeout(600)
def test_first_run_to_landing(own_server, repo, page):
    terminal, status = "//*[contains(@class, 'xterm-rows')]", "//*[@aria-label='Task status']"
    page.driver.get(own_server.post("/auth/links")["url"])
    page.fill("Repository folder", str(repo.path))
    page.driver.execute_script(NOTE_PROBLEMS)
    page.fill("Verify command", "cat fence.txt && echo checked-it")
    page.until("//label[contains(., 'I trust this repository')]", lambda box: box.click())
    page.press("Add project")

    page.fill("Title", "Paint the fence")
    page.fill("Details", AGENT)
    page.press("Add and start")
    page.sees("mixing the paint", terminal)
    page.sees("Needs you", status)
    page.press("Blue")

    page.sees("waiting for a word", terminal)
    page.fill("Message to the agent", "glossy")
    page.press("Send message")
    page.sees("and for one more", terminal)
    page.until("//*[contains(@class, 'xterm-screen')]", lambda screen: screen.click())
    page.driver.switch_to.active_element.send_keys("twice", Keys.ENTER)
    page.sees("Ready to land", status)

    page.until("//*[@role='tab'][contains(., 'Changes')]", lambda tab: tab.click())
    page.sees("Blue, glossy, twice")
    page.press("Land")
    page.sees("Landed", status)
    assert repo.show("main", "fence.txt") == "Blue, glossy, twice"
    assert page.driver.execute_script("return problems") == []
    page.driver.refresh()  # the login's cookie has to last
    page.sees("checked-it")
