"""Alembic runs this file. `Record` gives it a connection, so that a whole upgrade is one transaction."""

from alembic import context

if __name__ == "env_py":  # Alembic's name for it
    context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
    context.run_migrations()
