"""Open the desk on this machine, and keep it open until it is interrupted."""

import asyncio
import errno
import gc
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from autograder.course import Course, locked
from autograder.desk.links import Marker, load_links, save_links
from autograder.desk.routes import application
from autograder.desk.state import Desk
from autograder.errors import AutograderError
from autograder.store.mirror import synchronise
lazy from autograder.grade_class import open_graded

_PORTS_TO_TRY = 50
_LARGEST_REQUEST = 5_000_000  # bytes

Announce = Callable[[dict[Marker, str], list[str]], None]  # given each marker's link, and any damage that was mended


def serve(
    course: Course, name: str, names: list[str], port: int | None, announce: Announce, *, open_browser: bool
) -> None:
    """With no `port`, the last one is used again, so that pages which are still open find the desk."""
    links = load_links(course.state(name))
    desk, mended = _open_desk(course, name, links.admit(names))
    try:
        sockets = _listen(links.port if port is None else port)
        links.port = sockets[0].getsockname()[1]
        save_links(course.state(name), links)
        course.share_with_group(name)
        addresses = {marker: f"http://127.0.0.1:{links.port}/{marker.secret}/" for marker in desk.markers}
        if open_browser:
            Thread(target=webbrowser.open, args=[addresses[desk.markers[0]]], daemon=True).start()
        gc.freeze()  # a sweep through a large class would hold up a marker
        with suppress(KeyboardInterrupt):
            announce(addresses, mended + desk.book.store.mended)
            asyncio.run(_run(desk, sockets))
    finally:
        desk.close()


def _open_desk(course: Course, name: str, markers: list[Marker]) -> tuple[Desk, list[str]]:
    """As a rule this needs no lock, so it can open while `grade` runs. A course to migrate or mend does need it."""
    with suppress(AutograderError):
        if any((course.state(name) / "people").glob("*.json")):
            desk = Desk(course, name, markers)
            if desk.book.is_mirrored and desk.queues.numbers:
                return desk, []
            desk.close()

    with locked(course.home):
        assignment, store = open_graded(course, name)
        synchronise(course, assignment, store)
    return Desk(course, name, markers), store.mended


def _listen(first: int) -> list[socket.socket]:
    for port in range(first, min(first + _PORTS_TO_TRY, 65536)):
        try:
            return bind_sockets(port, "127.0.0.1")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise AutograderError(f"No port from {first} on is free. Name another with --port.")


async def _run(desk: Desk, sockets: list[socket.socket]) -> None:
    HTTPServer(application(desk), max_body_size=_LARGEST_REQUEST).add_sockets(sockets)
    await asyncio.Event().wait()
