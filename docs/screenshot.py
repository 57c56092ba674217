"""Take docs/serve.png anew: python docs/screenshot.py

It needs the dev extra, Chromium, and a font for Hindi, such as Noto's.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update".split()
LETTER = """Lena Ortiz joined Siemens AG in Munich.
Write to Ortiz at lena.ortiz@example.org, or call +44 20 7946 0958.
प्रिया शर्मा कल मुंबई से आएंगी।"""


def shoot(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1180, "height": 1000})
        page.goto(address)
        page.get_by_role("tab", name="Text").click()
        page.locator("#text-input").fill(LETTER)
        page.get_by_text("Masked copy", exact=True).click()
        page.get_by_label("Show as").select_option("numbered")
        page.get_by_role("button", name="Download key").wait_for()
        page.locator("#text-input").blur()
        end = page.locator("#mask").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1180, "height": end["y"] + end["height"]}
        page.screenshot(path=Path(__file__).with_name("serve.png"), clip=clip, full_page=True)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    command = [sys.executable, "-m", "onoma", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            shoot(re.search(r"http://\S+", server.stderr.readline())[0])
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
