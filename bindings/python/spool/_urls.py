"""How a URL is shown. Its password and query may be secrets, so no name or message has them."""

from __future__ import annotations

import re

# One letter would be a Windows drive.
_SCHEME = r"[A-Za-z][\w+.-]+://"
_PARTS = re.compile(rf"({_SCHEME})(?:([^/?#]*)@)?(.*)", re.DOTALL)


def is_url(value: object) -> bool:
    return isinstance(value, str) and re.match(rf"(\w+::)*{_SCHEME}", value) is not None


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """The URL without its secrets.

    Unless the path ends in ".pdf", the query may be what names the file, as in "download?id=7". A
    digest then stands in its place.
    """
    plain, secrets = _split(url)
    query = "".join(secret for secret in secrets if secret.startswith("?"))
    if not query or plain.lower().endswith(".pdf"):
        return plain
    from hashlib import sha256

    digest = sha256(query.encode(errors="surrogateescape")).hexdigest()[:12]
    folder, _, last = plain.rpartition("/")
    if folder.endswith("/"):  # It has no path.
        return f"{plain}/{digest}"
    stem, dot, extension = last.rpartition(".") if "." in last else (last, "", "")
    return f"{folder}/{stem}{'-' if stem else ''}{digest}{dot}{extension}"


def without_secrets(message: str, url: str) -> str:
    """A library's message about `url`. It may quote that in another spelling, or a redirection."""
    from urllib.parse import unquote

    for secret in _split(url)[1]:
        for spelling in secret, unquote(secret):
            message = message.replace(spelling, "" if secret.startswith("?") else "...")
    return re.sub(rf"{_SCHEME}[^\s\"<>]*[^\s\"<>',)]", lambda found: _split(found[0])[0], message)


def _split(url: str) -> tuple[str, list[str]]:
    """What may be shown of each URL in a chain, and what may not. A query keeps its "?"."""
    links, secrets = [], []
    for link in re.split(rf"::(?=(?:\w+::)*{_SCHEME})", url):
        if parts := _PARTS.fullmatch(link):
            scheme, login, rest = parts.groups("")
            # On the web a user's name is often a token. In a store, a key may hold a "?".
            user, _, password = ("", "", login) if is_web(link) else login.partition(":")
            query = re.search(r"[?#].*" if is_web(link) else r"\?[^/]*=.*", rest, re.DOTALL)
            place = rest[: query.start()] if query else rest
            link = scheme + (user and user + "@") + place
            secrets += [query[0].partition("#")[0] if query else "", password]
        links.append(link)
    return "::".join(links), [secret for secret in secrets if secret not in ("", "?")]
