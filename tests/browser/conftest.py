"""A real browser, and a real JupyterLab on loopback."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

NOTEBOOKS = Path(__file__).resolve().parents[2] / "notebooks"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PATIENCE = 60  # seconds; only a failing test waits this long


def no_browser(reason):
    if os.environ.get("REQUIRE_BROWSER") == "1":
        pytest.fail(f"REQUIRE_BROWSER=1, but {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="module")  # not longer: Playwright's event loop would get in the way of tests that start kernels
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        no_browser(f"no browser is on PATH (looked for {', '.join(BROWSERS)})")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        no_browser("Playwright is not installed")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 1000})
    context.set_default_timeout(PATIENCE * 1000)
    yield context.new_page()
    context.close()


@dataclass(frozen=True)
class Lab:
    url: str
    token: str
    folder: Path  # the copy of notebooks/ that it serves

    def open(self, page, notebook):
        """Open one notebook in a fresh workspace, and wait for its kernel."""
        page.goto(f"{self.url}lab/workspaces/{secrets.token_hex(4)}/tree/{notebook}?token={self.token}")
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'")

    def command(self, page, name, **arguments):
        """Run one of JupyterLab's own commands, such as "notebook:run-all-cells", to its end."""
        page.evaluate("async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments])


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):  # asks for the browser so that no server starts when there is none
    home = tmp_path_factory.mktemp("lab")
    folder = Path(shutil.copytree(NOTEBOOKS, home / "notebooks"))
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("JUPYTER")}
    environment |= {name: str(home / name.lower()) for name in private}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    write_settings(Path(environment["JUPYTER_CONFIG_DIR"]) / "lab/user-settings/@jupyterlab")
    token = secrets.token_hex(16)
    options = [
        "--no-browser",
        "--allow-root",
        "--expose-app-in-browser",
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.port=0",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    log = home / "lab.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        yield Lab(address(server, Path(environment["JUPYTER_RUNTIME_DIR"]), log), token, folder)
    finally:
        stop(server)


def write_settings(folder):
    settings = {
        "notebook-extension/tracker": {"windowingMode": "none"},  # every cell stays in the page, in view or not
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for plugin, values in settings.items():
        file = folder / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))


def address(server, runtime, log):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        if "is running at" in log.read_text():
            return json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    pytest.fail(f"JupyterLab did not start:\n{log.read_text()}", pytrace=False)


def stop(server):
    if server.poll() is None:
        started = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
        server.terminate()  # JupyterLab shuts its kernels down on the way out
        for survivor in psutil.wait_procs(started, timeout=10)[1]:
            survivor.kill()
    server.wait()
