"""Where a language model is served, and how it is asked."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit, urlunsplit

from termweave.errors import InputError

KEY_VARIABLE = "TERMWEAVE_ENDPOINT_KEY"
MOST_PARALLEL = 256
LONGEST_TIMEOUT = 86_400
_ROUTE = "/chat/completions"


@dataclass(frozen=True, slots=True, repr=False)
class Endpoint:
    """A server that speaks OpenAI's chat API, at a `url` such as "http://localhost:8080/v1"."""

    url: str
    key: str | None = field(default=None, kw_only=True)  # by default, that in $TERMWEAVE_ENDPOINT_KEY
    prompt: str | None = field(default=None, kw_only=True)  # a template in place of termweave's
    parallel: int = field(default=4, kw_only=True)  # requests
    timeout: float = field(default=120, kw_only=True)  # seconds for one answer

    def __post_init__(self) -> None:
        """No message quotes the address, which may hold a secret."""
        try:
            parts = urlsplit(self.url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not (is_address and _fits_a_header(self.url)):
            raise InputError("the endpoint must be an address such as http://localhost:8080/v1")
        if "@" in parts.netloc:
            raise InputError(f"the endpoint's address must hold no password; put the key in {KEY_VARIABLE}")
        key = (os.environ.get(KEY_VARIABLE, "") if self.key is None else self.key).strip()
        if not _fits_a_header(key):
            raise InputError("the endpoint's key must be of ASCII letters, digits or signs, without spaces")
        object.__setattr__(self, "key", key)
        if not 1 <= self.parallel <= MOST_PARALLEL:
            raise InputError(f"from 1 to {MOST_PARALLEL} requests can run in parallel")
        if not 0 < self.timeout <= LONGEST_TIMEOUT:
            raise InputError(f"the time-out must be more than 0 seconds, and at most {LONGEST_TIMEOUT:,}")

    @property
    def chat_url(self) -> str:
        """People give a server's root, the base of its API, or the route itself."""
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix(_ROUTE) if parts.path.strip("/") else "/v1"
        return urlunsplit(parts._replace(path=path + _ROUTE, fragment=""))

    def __str__(self) -> str:
        """Without the query, in which some services take a key."""
        return self.chat_url.partition("?")[0]

    def __repr__(self) -> str:
        return f"Endpoint({str(self)!r})"


def _fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text
