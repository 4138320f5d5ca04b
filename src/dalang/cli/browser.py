"""Open a sign-in link in the user's browser."""

import os
import sys
import threading
import webbrowser


def open_in_browser(url: str) -> None:
    # With no screen, Python would start a text browser in this terminal and spend the link.
    on_screen = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    if on_screen or sys.platform == "darwin":
        # Some browsers' commands return only when the browser quits.
        opening = threading.Thread(target=webbrowser.open, args=(url,), daemon=True)
        opening.start()
        opening.join(0.5)
