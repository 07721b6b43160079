"""Who may ask the desk for anything, and what a browser may do with its pages."""

import secrets
from typing import Any

from sqlalchemy.exc import SQLAlchemyError
from tornado.web import HTTPError, RequestHandler

from autograder.desk.links import Marker
from autograder.desk.state import Desk
from autograder.errors import AutograderError

_OWN_NAMES = ("127.0.0.1", "localhost", "[::1]")  # on any port, for an SSH tunnel
_PASSING = (SQLAlchemyError, OSError, AutograderError)  # such as a busy gradebook, or a full disk
POLICY = "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'"


class Guarded(RequestHandler):
    """The secret is in the path, and not in a cookie, so no other site or local server can borrow it."""

    marker: Marker
    is_for_instructor = False

    def initialize(self, desk: Desk) -> None:
        """Tornado passes this on from the routes."""
        self.desk = desk

    def set_default_headers(self) -> None:
        """On errors too."""
        own = "script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'"
        self.set_header("Content-Security-Policy", f"{POLICY}; {own}")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        """Before every request."""
        request, secret = self.request, self.path_kwargs.pop("secret", "")
        if request.host_name not in _OWN_NAMES:
            raise HTTPError(403, "The desk answers only on this machine. From another, use an SSH tunnel.")
        if request.method == "POST":
            is_own = request.headers.get("Origin", "") in ("", f"http://{request.host}")
            if not is_own or request.headers.get("Content-Type") != "application/json":
                raise HTTPError(403, "Only the desk's own pages can change anything.")
        known = [one for one in self.desk.markers if secrets.compare_digest(one.secret.encode(), secret.encode())]
        if not known:
            raise HTTPError(403, "This is not one of the links that `autograder review` printed.")
        self.marker = known[0]
        if self.is_for_instructor and not self.marker.is_instructor:
            raise HTTPError(403, "Only the instructor's link can do this.")
        self.desk.refresh()

    def write_error(self, status_code: int, **details: Any) -> None:
        """The cause in a line. A page tries again after a 503."""
        error = details["exc_info"][1]
        if isinstance(error, _PASSING):
            self.set_status(503)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(
            error.log_message or self._reason if isinstance(error, HTTPError) else str(getattr(error, "orig", error))
        )

    def log_exception(self, *details: Any) -> None:
        """Only a fault of ours is worth a traceback."""
        if not isinstance(details[1], (HTTPError, *_PASSING)):
            super().log_exception(*details)
