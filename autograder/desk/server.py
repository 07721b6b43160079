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

from autograder.commands.grades import synchronise
from autograder.commands.opening import last_edition, open_store, working_on
from autograder.course import Busy, Course
from autograder.desk.links import Marker, load_links, save_links
from autograder.desk.routes import application
from autograder.desk.state import Desk
from autograder.errors import AutograderError

_PORTS_TO_TRY = 50
_LARGEST_REQUEST = 5_000_000  # bytes

Announce = Callable[[dict[Marker, str], list[str]], None]  # given each marker's link, and what was done to the record


def serve(
    course: Course, name: str, names: list[str], port: int | None, announce: Announce, *, open_browser: bool
) -> None:
    """With no `port`, the last one is used again, so that pages which are still open find the desk."""
    links = load_links(course.state(name))
    desk, notices = _open_desk(course, name, links.admit(names))
    try:
        sockets = _listen(links.port if port is None else port)
        links.port = sockets[0].getsockname()[1]
        with course.kept_private():
            save_links(course.state(name), links)
        addresses = {marker: f"http://127.0.0.1:{links.port}/{marker.secret}/" for marker in desk.markers}
        if open_browser:
            Thread(target=webbrowser.open, args=[addresses[desk.markers[0]]], daemon=True).start()
        gc.freeze()  # a sweep through a large class would hold up a marker
        with suppress(KeyboardInterrupt):
            announce(addresses, notices)
            asyncio.run(_run(desk, sockets))
    finally:
        desk.close()
        with suppress(Busy), working_on(course):  # that leaves a snapshot with the new marks
            pass


def _open_desk(course: Course, name: str, markers: list[Marker]) -> tuple[Desk, list[str]]:
    """Returns the desk, and what was done to the record. It can open while `grade` runs, which has checked the record."""
    notices: list[str] = []
    with suppress(Busy), working_on(course) as record:
        notices += record.notices
    with suppress(AutograderError):
        desk = Desk(course, name, markers)
        if desk.book.is_mirrored and desk.queues.numbers:
            return desk, notices
        desk.close()
    with working_on(course) as record:
        store = open_store(record, name)
        synchronise(store, last_edition(store))
    return Desk(course, name, markers), notices + record.notices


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
