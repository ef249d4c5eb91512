"""The errors that commands and pages show without a traceback."""


class UserError(Exception):
    """Something a person can put right. The message names the thing, the cause and the way out."""


class TooMany(UserError):
    """The same request may succeed later."""
