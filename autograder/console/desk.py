"""What `review` prints."""

from autograder.console.terminal import command, say, show_next
from autograder.course import Course
from autograder.desk.links import Marker


def show_links(addresses: dict[Marker, str], notices: list[str]) -> None:
    """The instructor's link comes first."""
    for marker, address in addresses.items():
        say(f"The desk is at {address}" if marker.is_instructor else f"For {marker.name}: {address}")
    for line in notices:
        say(line, "yellow")
    say("Whoever has a link can mark, so keep them private. Press Ctrl+C here when you have finished.")


def show_closed(course: Course, assignment: str) -> None:
    """After Ctrl+C."""
    show_next(f"Publish the marks, if you have not: {command(course, assignment, 'export')}")
