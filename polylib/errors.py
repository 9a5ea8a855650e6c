"""The one error that users are meant to read."""


class PolyscreenError(Exception):
    """A problem with the input or the set-up. The message names the cause and, where known, the fix."""
