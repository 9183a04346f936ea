"""Errors whose message is meant for the user."""

import errno


class VlogmineError(Exception):
    """A fault that the message explains without a traceback."""


class InputError(VlogmineError):
    """One input cannot be processed. The others go on."""


class SetupError(VlogmineError):
    """The call, the settings or the machine is wrong. Nothing can go on."""


class OutageError(SetupError):
    """A server cannot be reached or is overloaded. Services wait; a command stops."""


class PassingError(InputError):
    """One input failed for a cause that may pass, such as a busy web server or a crash."""


def as_setup_error(error: Exception) -> SetupError | None:
    """For a disk that is full or read-only, which is no input's fault."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
        return SetupError(f"cannot write: {error}")
    return None
