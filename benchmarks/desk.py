"""The marking desk in a real browser, for a small class and a large one."""

import re
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks.grading import simulated_download
from benchmarks.large import enlarge
from benchmarks.measure import duration, heading, row, run_command

SMALL = 30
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


def run(scratch: Path, students: int, seed: int) -> None:
    if not (browser := shutil.which("chromium")):
        print("\nThe desk was skipped: there is no chromium on PATH.")
        return
    course = scratch / "desk"
    run_command("autograder", "grade", simulated_course(course, seed), cwd=course)
    small = _measure(course, browser)
    enlarge(course, students, seed)
    heading("The desk", f"{SMALL} students", f"{students:,} students", "Ratio")
    for what, seconds in _measure(course, browser).items():
        row(what, duration(small[what]), duration(seconds), f"{seconds / small[what]:.1f}×")


def simulated_course(course: Path, seed: int) -> Path:
    """Release Homework 5 there. A small class's download."""
    run_command("autograder", "init", course, cwd=course.parent)
    run_command("autograder", "release", cwd=course)
    return simulated_download(course, SMALL, seed)[0]


def _measure(course: Path, browser: str) -> dict[str, float]:
    from playwright.sync_api import sync_playwright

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
        "From the command to the first page": opened,
        "Save, and show the next answer: median of 20": statistics.median(saves),
        "The slowest of those": max(saves),
        "Change the rubric": rewritten,
    }
