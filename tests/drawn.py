"""What the tests of variants share."""

import itertools
import json


def address_for(assignment, number, skip=0):
    addresses = (f"s{count}@example.edu" for count in itertools.count())
    return next(itertools.islice((one for one in addresses if assignment.pool.number_for(one) == number), skip, None))


def named(assignment, number, skip=0):
    return {"my_id": f'my_id = "{address_for(assignment, number, skip)}"'}


def values_of(assignment, number):
    (master,) = assignment.masters_for(number)
    return {name: report.value for key in master.key.values() for name, report in key.reports.items()}


def typed(assignment, number, **questions):
    values = values_of(assignment, number)
    return {one: "\n".join(f"{name} = {values[name]}" for name in names.split()) for one, names in questions.items()}


def handout(root, name):
    return json.loads((root / "release" / name / f"{name}.ipynb").read_bytes())


def waiting(graded, student):
    (one,) = (one for one in graded.run.published.grades if one.person.student == student)
    return {name.partition("/")[2] for name, question in one.questions.items() if question.pending}
