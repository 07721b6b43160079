"""The record's tables. A row says whose fact it is, and holds the fact as JSON. `model/` has the fields of each.

A change here needs a revision in migrations/versions.
"""

from sqlalchemy import Column, Integer, MetaData, String, Table, Text

FORMAT = "3"  # the newest revision

metadata = MetaData()


def _facts(name: str, *columns: Column) -> Table:
    """Rows are numbered in the order in which they were added. `student` is blank for the whole class."""
    return Table(
        name,
        metadata,
        Column("number", Integer, primary_key=True),
        Column("assignment", String, nullable=False, index=True),
        Column("student", String, nullable=False, default=""),
        *columns,
        Column("fact", Text, nullable=False),
        sqlite_autoincrement=True,  # a number is never used again, even after `forget`
    )


# Rows are only added to these.
editions = _facts("editions", Column("edition", String), Column("versions", String))
attempts = _facts("attempts")
sightings = _facts("sightings")
results = _facts("results", Column("attempt", Integer), Column("edition", String))
marks = _facts("marks")
rubrics = _facts("rubrics", Column("question", String))
adjustments = _facts("adjustments")
publications = _facts("publications")

# The rows of these are replaced when the LMS or the instructor says something new.
enrolments = _facts("enrolments")
details = Table(  # of one person, or the settings of the whole class
    "details",
    metadata,
    Column("assignment", String, primary_key=True),
    Column("student", String, primary_key=True),
    Column("fact", Text, nullable=False),
)

# One row, which counts the changes, so that an older copy of the record can be told from a newer.
revision = Table("revision", metadata, Column("number", Integer, nullable=False))

OF_PEOPLE = (details, attempts, sightings, results, marks, adjustments, publications)
