"""Keep what is secret in a camera's URL out of every message and file."""

import re
from typing import Self

# `pathlib` shortens "://" to ":/". Only well-known schemes count then, since a folder may end in a colon.
URL_START = re.compile(r"(?P<scheme>[a-z][a-z0-9+.]+(?=://)|\b(?:https?|rtsps?|rtmps?)(?=:/)):/+", re.I)
HOST_AND_PORT = re.compile(r"(?P<host>[a-z0-9.-]+|\[[0-9a-f:.]+\])(?::\d+)?(?=$|[;&_])", re.I)
PLAINLY_A_HOST = re.compile(r"localhost|\d+\.\d+\.\d+\.\d+|\[.*\]")
END_OF_AUTHORITY = re.compile(r"[/?#]")
HIDDEN = "..."


def is_url(text: object) -> bool:
    """Whether a path or an argument holds a URL."""
    return bool(URL_START.search(str(text)))


def host_and_port(after_scheme: str) -> str:
    """The host and port of a URL without its scheme, or `HIDDEN` if they might be part of a password.

    Users do not escape the "/" and "@" in passwords, so a URL parser would take part of one for the host.
    """
    authority = END_OF_AUTHORITY.split(after_scheme)[0]
    rest = after_scheme.removeprefix(authority)
    found = HOST_AND_PORT.match(authority.rpartition("@")[2])
    if "@" not in rest:
        return found[0] if found else HIDDEN
    if found:
        # Either the "@" is in the path, or what seems to be a host is the start of "user:pass/word".
        return found[0] if PLAINLY_A_HOST.fullmatch(found["host"]) else HIDDEN
    password_has_slash = ":" in authority and rest.count("@") == 1 and "=" not in rest.partition("@")[0]
    return host_and_port(rest.partition("@")[2]) if password_has_slash else HIDDEN


class Address(str):
    """Text that, if it is a URL, reads as only its scheme, host and port.

    It is safe to print, store and format. Only code that connects may look at `whole`.
    """

    whole: str

    def __new__(cls, text: object) -> Self:
        whole = text.whole if isinstance(text, Address) else str(text)
        shown = whole
        if url := URL_START.search(whole):
            shown = f"{whole[: url.start()]}{url['scheme']}://{host_and_port(whole[url.end() :])}"
        address = super().__new__(cls, shown)
        address.whole = whole
        return address
