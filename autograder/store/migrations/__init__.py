"""Alembic's steps from one format of the record to the next."""
