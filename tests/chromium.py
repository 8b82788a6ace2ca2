"""Finding, starting and checking with Chromium."""

import os
import shutil

from axe_playwright_python.sync_playwright import Axe

NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-proxy-server"]


def find_chromium():
    return os.environ.get("BLOCKMARK_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


def accessibility_violations(page):
    violations = Axe().run(page).response["violations"]
    return [(violation["id"], [node["html"] for node in violation["nodes"]]) for violation in violations]
