"""The errors that a user can mend. Each message names the cause, and any remedy."""


class LpartError(Exception):
    """Shown as one line, with no traceback."""


class SettingError(LpartError, ValueError):
    """A setting or an option has a value that cannot be used."""


class InputError(LpartError, ValueError):
    """A message, vector, label or file was refused. Nothing was changed."""


class StateError(InputError):
    """A state on disk cannot be used, or not in this way. It was not changed."""


class UnwritableError(StateError):
    """The disk is full or read-only."""


def one_line(error: BaseException) -> str:
    """Return an error's message without its line breaks."""
    return " ".join(str(error).split()) or type(error).__name__
