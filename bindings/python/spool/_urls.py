"""How a URL is shown. Its password and query may be secrets, so no name or message has them."""

from __future__ import annotations

import re

# One letter would be a Windows drive.
_SCHEME = r"[A-Za-z][\w+.-]+://"
# People leave a "/", "?" or "#" in a password unescaped. It is then no port that follows the colon.
_LOGIN = r"[^/?#]*|[^/?#:\[]*:(?!\d*(?:[/?#]|$))[^@]*"
_PARTS = re.compile(rf"({_SCHEME})(?:({_LOGIN})@)?(.*)", re.DOTALL)
# Characters. A shorter secret may be part of any word or number, so only its context gives it away.
_DISTINCTIVE = 6


def is_url(value: object) -> bool:
    return isinstance(value, str) and re.match(rf"(\w+::)*{_SCHEME}", value) is not None


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def links_of(url: str) -> list[str]:
    """The URLs of a chain, such as "zip://a.pdf::s3://bucket/b.zip", outermost first."""
    return [url] if is_web(url) else re.split(rf"::(?=(?:\w+::)*{_SCHEME})", url)


def plain(url: str) -> str:
    """The URL without its secrets."""
    return _split(url)[0]


def shown(url: str) -> str:
    """The name of the file at a URL.

    Unless the path ends in ".pdf", the query may be what names the file, as in "download?id=7". A
    digest then stands in its place.
    """
    name, secrets = _split(url)
    query = "".join(secret for secret in secrets if secret.startswith("?"))
    if not query or name.lower().endswith(".pdf"):
        return name
    from hashlib import sha256

    digest = sha256(query.encode(errors="surrogateescape")).hexdigest()[:12]
    folder, _, last = name.rpartition("/")
    if folder.endswith("/"):  # It has no path.
        return f"{name}/{digest}"
    stem, dot, extension = last.rpartition(".") if "." in last else (last, "", "")
    return f"{folder}/{stem}{'-' if stem else ''}{digest}{dot}{extension}"


def without_secrets(message: str, url: str) -> str:
    """A library's message about `url`. It may quote that in another spelling, or a redirection."""
    from urllib.parse import unquote

    for secret in _split(url)[1]:
        for spelling in secret, unquote(secret):
            pattern = re.escape(spelling)
            if len(spelling) < _DISTINCTIVE and not secret.startswith("?"):
                pattern = rf"(?<!\w){pattern}(?=@)|(?<=['\"]){pattern}(?=['\"])"
            message = re.sub(pattern, "" if secret.startswith("?") else "...", message)
    return re.sub(rf"{_SCHEME}[^\s\"<>]*[^\s\"<>',)]", lambda found: plain(found[0]), message)


def _split(url: str) -> tuple[str, list[str]]:
    """What may be shown of each URL in a chain, and what may not. A query keeps its "?"."""
    links, secrets = [], []
    for link in links_of(url):
        if parts := _PARTS.fullmatch(link):
            scheme, login, rest = parts.groups("")
            # On the web a user's name is often a token. In a store, a key may hold a "?".
            user, _, password = ("", "", login) if is_web(link) else login.partition(":")
            query = re.search(r"[?#].*" if is_web(link) else r"\?[^/]*=.*", rest, re.DOTALL)
            place = rest[: query.start()] if query else rest
            link = scheme + (user and user + "@") + place
            secrets += [query[0].partition("#")[0] if query else "", password]
            # A library may quote the password alone, or what it took for the port.
            secrets += [login.partition(":")[2], re.split("[/?#]", login.partition(":")[2])[0]]
        links.append(link)
    return "::".join(links), [secret for secret in secrets if secret not in ("", "?")]
