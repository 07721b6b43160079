"""The first format that is a database. `autograder.old_formats` reads the two before it."""

revision = "3"
down_revision = None


def upgrade() -> None:
    """Nothing comes before this. A new record is made from `tables.metadata`, and stamped with the newest revision."""
