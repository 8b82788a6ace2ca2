"""Checking a page in Chromium."""

from axe_playwright_python.sync_playwright import Axe


def accessibility_violations(page):
    violations = Axe().run(page).response["violations"]
    return [(violation["id"], [node["html"] for node in violation["nodes"]]) for violation in violations]
