"""Whether a sign-in page can be shown."""

import os
import sys


def can_open_browser() -> bool:
    """Without a display, `webbrowser` would start a text browser on top of the chat."""
    return sys.platform in ("darwin", "win32") or any(
        map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
    )
