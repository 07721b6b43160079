"""The one exception that the command line shows as a message."""


class AutograderError(Exception):
    """The command cannot go on. The message names the cause and, where there is one, the cure."""
