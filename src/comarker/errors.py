"""The one exception that callers need to catch."""


class ComarkerError(Exception):
    """Something that the user can put right. The message is one line: place, cause and remedy."""
