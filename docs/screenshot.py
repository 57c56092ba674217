"""Take docs/serve.png anew: python docs/screenshot.py

It needs the dev extra, Chromium, and fonts for Tamil and Arabic, such as Noto's.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update".split()


def shoot(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1180, "height": 600})
        page.goto(address)
        page.get_by_role("button", name="Names in many scripts").click()
        page.get_by_text("6 names").wait_for()
        page.screenshot(path=Path(__file__).with_name("serve.png"), full_page=True, animations="disabled")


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
