"""The server's log, which never holds a key or a user's text."""

import logging
import traceback

log = logging.getLogger("termweave.server")

FAILURE = "the server failed; its log says where"


def log_failure(place: str, error: BaseException) -> None:
    """Without the exception's message, which may quote the text."""
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-12)).rstrip()
    log.error("%s failed with %s\n%s", place, type(error).__name__, frames)
