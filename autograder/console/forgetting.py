"""What `forget` prints."""

from collections.abc import Callable

from autograder.commands.forget import Traces
from autograder.console.terminal import say
from autograder.model.people import Member


def ask_to_forget(member: Member, traces: list[Traces], confirm: Callable[[str], bool]) -> bool:
    """Say what will go, and ask whether to go on."""
    for notice in traces[0].store.record.notices if traces else []:
        say(notice, "yellow")
    say(f"This erases {member.label} from the course, and cannot be undone.", "bold")
    for one in traces:
        attempts, marks = sum(len(work.attempts) for work in one.work), sum(len(work.marks) for work in one.work)
        if attempts or one.folders:
            ids = ", ".join(work.student for work in one.work)
            say(
                f"  {one.store.name}, as {ids}: {attempts} attempt(s), {marks} mark(s), and their feedback, rows and folders."
            )
        elif one.lines:
            say(f"  {one.store.name}: their line in the class list.")
        for team in one.teams:
            say(f"  {one.store.name}: the work of {team.label} stays, because it is other students' too.")
    say("The results are written again without them, and the snapshots are replaced by a new one.")
    return confirm("Go on?")


def show_forgotten(is_done: bool) -> None:
    """After forget."""
    if is_done:
        say(
            "Done. Your downloads and backups still hold their work, and grading an old download would bring them back."
        )
    else:
        say("Nothing was changed.")
