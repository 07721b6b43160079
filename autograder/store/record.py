"""The one SQLite database that holds every fact of a course, and the handed-in files beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, inspect, select, text
lazy from alembic import command
lazy from alembic.config import Config
lazy from alembic.util import CommandError

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.store import tables

_PATIENCE = 30  # seconds to wait for another program's transaction


class DamagedFile(AutograderError):
    """A kept file is not what was written."""


class Record:
    """It holds no connection between transactions, and so no lock. `notices` are for the instructor."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.notices: list[str] = []
        self.files = course.root / ".autograder" / "by-hash"
        url = URL.create("sqlite", database=str(course.record))
        self._engine = create_engine(url, poolclass=NullPool, connect_args={"autocommit": False, "timeout": _PATIENCE})
        course.record.parent.mkdir(parents=True, exist_ok=True)
        self._bring_up_to_date()
        self.read_revision()

    def read_revision(self) -> None:
        """Learn how many changes the record has seen, by this program or any other."""
        with self.reading() as connection:
            self.revision: int = connection.execute(select(tables.revision)).scalar_one()

    def _bring_up_to_date(self) -> None:
        with self.reading() as connection:
            is_new = not inspect(connection).has_table("alembic_version")
            if not is_new and connection.scalar(text("SELECT version_num FROM alembic_version")) == tables.FORMAT:
                return
        with self._engine.begin() as connection:
            alembic = Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", "autograder.store:migrations")
            if is_new:
                tables.metadata.create_all(connection)
                connection.execute(tables.revision.insert().values(number=0))
            try:
                (command.stamp if is_new else command.upgrade)(alembic, "head")
            except CommandError:
                raise AutograderError(
                    f"{self.course.record} was written by a newer classeval. Upgrade this one to read it."
                ) from None

    def reading(self) -> Connection:
        """For a `with` block, which sees the record at one moment."""
        return self._engine.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All that the block changes is committed, or none of it."""
        count = tables.revision.update().values(number=tables.revision.c.number + 1)
        with self._engine.begin() as connection:
            revision = connection.execute(count.returning(tables.revision.c.number)).scalar_one()
            if revision <= self.revision:
                raise AutograderError(
                    f"{self.course.record} has been replaced by an older copy. Start autograder again."
                )
            yield connection
        self.revision = revision

    def keep(self, content: bytes) -> str:
        """Keep a file once, however many attempts hold it. Returns the hash under which it is kept."""
        name = files.digest([content])
        path = self.path_of(name)
        if not path.is_file() or path.stat().st_size != len(content):
            files.write(path, content)
        return name

    def path_of(self, name: str) -> Path:
        """Where the file with this hash is kept."""
        return self.files / name

    def kept(self, name: str) -> bytes:
        """The file with this hash. Raises DamagedFile."""
        path = self.path_of(name)
        if not path.is_file():
            raise DamagedFile(f"{path} is missing")
        if files.digest([content := path.read_bytes()]) != name:
            path.unlink(missing_ok=True)  # so that it is kept again when it next arrives
            raise DamagedFile(f"{path} is damaged")
        return content
