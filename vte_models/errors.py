"""The error that users are shown."""


class VteError(Exception):
    """A fault the user can mend. The message names the cause and the cure, and never holds patient data."""
