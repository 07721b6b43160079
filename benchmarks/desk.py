"""The marking desk in a real browser."""

import re
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path

lazy from playwright.sync_api import sync_playwright

# From the key to the frame that shows the next answer.
_TIME_A_SAVE = """async () => {
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const before = document.querySelector("main");
  press("f");
  const start = performance.now();
  press("Enter");
  while (document.querySelector("main") === before) await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def measure(course: Path) -> dict[str, float]:
    """Seconds, by what was done."""
    if not (browser := shutil.which("chromium")):
        print("\nThe desk was skipped: there is no chromium on PATH.")
        return {}

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        start = time.perf_counter()
        command = ["autograder", "review", "--no-browser", "--port", "0"]
        with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                (link,) = re.findall(r"http\S+", server.stdout.readline())
                page.goto(link)
                opened = time.perf_counter() - start
                page.goto(f"{link}next?q=homework5/q5d")
                saves = [page.evaluate(_TIME_A_SAVE) for _ in range(20)]
                page.keyboard.press("e")
                start = time.perf_counter()
                page.keyboard.press("Enter")
                page.wait_for_selector("dialog[open]", state="detached")
                rewritten = time.perf_counter() - start
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()
    return {
        "`review`, to the first page": opened,
        "Save a mark and show the next: median of 20": statistics.median(saves),
        "The slowest of those": max(saves),
        "Change the rubric": rewritten,
    }
