"""The desk's pages, and what they can change: marks, decisions for groups, rubrics and the published results."""

import asyncio
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, PackageLoader
from pydantic import BaseModel, ValidationError
from tornado.web import Application, HTTPError

from autograder.desk import answer as answer_screen
from autograder.desk import groups, pair, rubrics, saving, student
from autograder.desk.guards import POLICY, Guarded
from autograder.desk.queues import HELD, Answer
from autograder.desk.state import Desk
from autograder.lms.matching import has_words
from autograder.publish.pages import pages

_STATIC = Path(__file__).with_name("static")
_templates = pages.overlay(loader=ChoiceLoader([PackageLoader("autograder.desk"), PackageLoader("autograder.publish")]))
_STUDENT = "student"  # an answer is reached `via` this, HELD, a rubric item's id, or its question's queue


class _Page(Guarded):
    def show(self, template: str, **content: Any) -> None:
        desk = self.desk
        shared = {
            "desk": desk,
            "queues": desk.queues,
            "assignment": desk.assignment,
            "at": desk.address,
            "Answer": Answer,
        }
        self.finish(
            _templates.get_template(template).render(shared | content, marker=self.marker).encode(errors="replace")
        )

    def given(self, name: str) -> str:
        return self.get_query_argument(name, "")

    def question(self) -> str:
        if self.given("q") not in self.desk.assignment.questions:
            raise HTTPError(404, "There is no such question.")
        return self.given("q")

    def answer(self) -> Answer:
        answer = Answer(self.question(), self.desk.queues.students.get(self.given("s"), ""))
        if not self.desk.has(answer):
            raise HTTPError(404, "This answer is not graded with today's assignment. Run `autograder grade`.")
        return answer

    def queue(self) -> list[Answer]:
        via = self.given("via")
        if via == _STUDENT:
            return [Answer(question, self.answer().student) for question in self.desk.questions]
        return self.desk.queues.held() if via == HELD else self.desk.queues.of_question(self.question(), via)


class _Home(_Page):
    def get(self) -> None:
        desk, queues = self.desk, self.desk.queues
        queues.claims.pop(self.marker, None)
        questions = [name for name, slot in desk.assignment.questions.items() if slot.role != "test"]
        by_hand = {question: queues.waiting(queues.of_question(question)) for question in questions}
        held, done = len(queues.held()), self.given("done")
        self.show(
            "home.html",
            by_hand=by_hand,
            held=held,
            wrong={question: found for question in desk.questions if (found := groups.listed(desk, question))},
            first=next((question for question, waiting in by_hand.items() if waiting and question != done), None),
            done=_all_done(desk.assignment.titles.get(done, "the held questions"), by_hand.get(done, held))
            if done
            else "",
            ungraded=[one for one in desk.book.grades.values() if one.status == "needs_marking" and not one.questions],
        )


def _all_done(title: str, left: int) -> str:
    return f"Other markers have the last {left} of {title}." if left else f"✓ Nothing is left of {title}."


class _Next(_Page):
    def get(self) -> None:
        desk, via, after = self.desk, self.given("via"), self.answer() if self.given("s") else None
        if via == _STUDENT:
            self.redirect(desk.address("student", s=self.given("s")))
        elif via not in ("", HELD):
            self.redirect(desk.address("list", q=self.question(), via=via))
        elif following := desk.queues.next_for(self.marker, self.queue(), after):
            desk.queues.claim(self.marker, following)
            self.redirect(desk.address("answer", following, via=via))
        else:
            self.redirect(desk.address("./", done=via or self.question()))


class _Answer(_Page):
    def get(self) -> None:
        answer, via, queue = self.answer(), self.given("via"), self.queue()
        self.desk.queues.claim(self.marker, answer)
        place = queue.index(answer) if answer in queue else -1
        self.show(
            "answer.html",
            answer=answer,
            via=via,
            queue=queue,
            waiting=self.desk.queues.waiting(queue),
            others_on=self.desk.queues.others_on(self.marker).get(answer),
            previous=queue[place - 1] if queue else answer,
            following=queue[(place + 1) % len(queue)] if queue else answer,
            **answer_screen.screen(self.desk, answer, via),
        )


class _List(_Page):
    def get(self) -> None:
        rubric, via = self.desk.book.rubric(self.question()), self.given("via")
        self.show(
            "list.html",
            question=self.question(),
            via=via,
            rubric=rubric,
            answers=self.queue(),
            in_words=saving.in_words,
        )


class _Groups(_Page):
    def get(self) -> None:
        question = self.question()
        self.show(
            "groups.html", question=question, groups=groups.listed(self.desk, question), decision_on=groups.decision_on
        )


class _Group(_Page):
    def get(self) -> None:
        desk, question = self.desk, self.question()
        listed = groups.listed(desk, question)
        keys = [group.key for group in listed]
        if self.given("g") not in keys:
            raise HTTPError(404, "There is no such group. Its answers may have been graded again.")
        place = keys.index(self.given("g")) + 1
        following = (
            desk.address("group", q=question, g=keys[place]) if keys[place:] else desk.address("groups", q=question)
        )
        content = groups.page(desk, question, listed[place - 1])
        self.show(
            "group.html",
            question=question,
            group=listed[place - 1],
            place=place,
            count=len(keys),
            following=following,
            **content,
        )


class _Held(_Page):
    def get(self) -> None:
        queues = self.desk.queues
        groups = {reason: list(answers) for reason, answers in groupby(queues.held(), queues.reason)}
        acceptable = {
            reason: [saving.seen(self.desk, one) for one in answers if queues.state(one).scored.score is not None]
            for reason, answers in groups.items()
        }
        self.show("held.html", groups=groups, acceptable=acceptable)


class _Students(_Page):
    def get(self) -> None:
        grades, wanted = self.desk.book.grades, self.given("name")
        found = [grades[one.id] for one in self.desk.book.store.in_order() if has_words(one.label, wanted)]
        if wanted and len(found) == 1:
            self.redirect(self.desk.address("student", s=self.desk.queues.keys[found[0].person.id]))
        else:
            self.show("students.html", found=found, wanted=wanted)


class _Student(_Page):
    def get(self) -> None:
        if self.given("s") not in self.desk.queues.students:
            raise HTTPError(404, "There is no such student.")
        self.show("student.html", **student.page(self.desk, self.desk.queues.students[self.given("s")]))


class _Pairs(_Page):
    is_for_instructor = True

    def get(self) -> None:
        self.show("pairs.html", pairs=pair.listed(self.desk))


class _Pair(_Page):
    is_for_instructor = True

    def get(self) -> None:
        wanted = {self.desk.queues.students.get(self.given(side)) for side in "ab"}
        found = next((one for one in pair.listed(self.desk) if {one.a, one.b} == wanted), None)
        if found is None:
            raise HTTPError(404, "These two are not listed as a pair.")
        self.show("pair.html", pair=found, sections=pair.side_by_side(self.desk, found))


class _Report(Guarded):
    is_for_instructor = True

    def get(self, student: str | None) -> None:
        """The published report, whose links lead here to the students' pages at the desk."""
        if student:
            self.redirect("../" + self.desk.address("student", s=self.desk.queues.keys.get(student, "")))
        else:
            self.set_header("Content-Security-Policy", f"{POLICY}; style-src 'unsafe-inline'")
            self.finish((self.desk.course.results(self.desk.name) / "report.html").read_bytes())


class _Static(Guarded):
    def get(self, name: str) -> None:
        self.set_header("Content-Type", "text/css" if name.endswith(".css") else "text/javascript")
        if name == "theme.css":
            self.finish(_templates.get_template(name).render())
        elif (_STATIC / name).is_file():
            self.finish((_STATIC / name).read_bytes())
        else:
            raise HTTPError(404)


class _Change(Guarded):
    def post(self, what: str) -> None:
        try:
            if what == "marks":
                saved = saving.save(self.desk, self.marker, self._asked(saving.Marking))
                self.finish({"saved": saved, "standing": saving.standing_of(self.desk, saved[0])})
            elif what == "decision":
                groups.decide(self.desk, self.marker, self._asked(groups.Deciding))
                self.finish({"isSaved": True})
            else:
                self.finish({"moves": rubrics.save_rubric(self.desk, self._asked(rubrics.Rewriting))})
        except saving.Stale as stale:
            self.set_status(409)
            self.finish(vars(stale))
        except saving.Refused as refusal:
            self.set_status(422)
            self.finish({"refusal": str(refusal), "isOutdated": isinstance(refusal, saving.NewRubric)})

    def _asked[Request: BaseModel](self, kind: type[Request]) -> Request:
        try:
            return kind.model_validate_json(self.request.body)
        except ValidationError as error:
            problem = error.errors()[0]
            raise saving.Refused(f"{' '.join(map(str, problem['loc']))}: {problem['msg']}".lstrip(": ")) from None


class _Publish(Guarded):
    is_for_instructor = True

    async def post(self) -> None:
        """`autograder export` itself, so that marking goes on meanwhile."""
        command = [
            "-P",
            "-m",
            "autograder",
            "export",
            f"--course={self.desk.course.home}",
            f"--assignment={self.desk.name}",
        ]
        pipes: dict[str, Any] = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        export = await asyncio.create_subprocess_exec(sys.executable, *command, **pipes)
        printed, _ = await export.communicate()
        self.finish({"isPublished": export.returncode == 0, "printed": printed.decode(errors="replace")})


def application(desk: Desk) -> Application:
    """Every address begins with a marker's secret."""
    routes = {
        "": _Home,
        "next": _Next,
        "answer": _Answer,
        "list": _List,
        "groups": _Groups,
        "group": _Group,
        "held": _Held,
        "students": _Students,
        "student": _Student,
        "pairs": _Pairs,
        "pair": _Pair,
        r"(?:report|students/(?P<student>[^/]+)\.html)": _Report,
        r"static/(?P<name>\w+\.(?:css|js))": _Static,
        "(?P<what>marks|decision|rubric)": _Change,
        "publish": _Publish,
    }
    return Application(
        [(rf"/(?P<secret>[\w-]+)/{path}", handler, {"desk": desk}) for path, handler in routes.items()],
        default_handler_class=Guarded,
        default_handler_args={"desk": desk},
        log_function=lambda handler: None,  # an address holds a secret
    )
