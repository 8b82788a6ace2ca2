"""Starting the Firefox that is installed. Playwright drives it over WebDriver BiDi."""

import os
import shutil

NAMES = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"]
# Playwright turns off updates, telemetry and safe browsing. These are what would still go online.
QUIET = {
    "browser.region.network.url": "",
    "browser.topsites.contile.enabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def find_firefox():
    return next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright):
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=find_firefox(),
        firefox_user_prefs=QUIET,
        env={**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # Or it ignores the settings' server above.
    )
