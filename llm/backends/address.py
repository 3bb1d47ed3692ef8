"""Where a server is, the key to it, and how that key is kept out of everything that is
shown or stored.
"""

import html
import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from planproof.llm.backend import ModelError
from planproof.llm.settings import KEY_VARIABLE

EXAMPLE = "a base URL looks like http://127.0.0.1:8000/v1"
HIDDEN = "[hidden]"


@dataclass(frozen=True)
class Address:
    origin: str
    path: str
    is_loopback: bool
    query: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Sent, because some gateways want a version there; never shown, because others
    want a token.
    """

    @property
    def shown(self) -> str:
        return self.origin + self.path

    @classmethod
    def of(cls, url: str) -> "Address":
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            host, _ = parts.hostname, parts.port
        except ValueError:
            host = None
        # A URL that cannot be taken apart cannot be cleared of its secrets, so it is
        # not repeated.
        if (
            not host
            or parts.scheme not in ("http", "https")
            or " " in url
            or not url.isprintable()
        ):
            raise ModelError.of(
                "bad-address",
                "the model's URL is not an http or https URL",
                fix=EXAMPLE,
            )
        if "@" in parts.netloc:
            fix = f"take them out, and export the key as {KEY_VARIABLE}"
            raise ModelError.of(
                "bad-address",
                "the model's URL holds a user name or a password",
                fix=fix,
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        origin = f"{parts.scheme}://{parts.netloc.lower()}"
        return cls(origin, path, _is_loopback(host), tuple(parse_qsl(parts.query)))


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    # Servers announce themselves at 0.0.0.0, and people paste that.
    return address.is_loopback or address.is_unspecified


def read_key(variable: str | None) -> str | None:
    """OPENAI_API_KEY is read only if it is named: it should not go to whichever server
    is tried.
    """
    key = ""
    if variable:
        key = os.environ.get(variable, "").strip()
    if not key and variable not in (None, KEY_VARIABLE):
        message = "the variable named for the server's key is not set"
        raise ModelError.of(
            "no-key",
            message,
            fix="export it; --api-key-env takes its name, without a $",
        )
    if not (key.isascii() and key.isprintable()):
        message = f"{variable} holds characters that no key has"
        raise ModelError.of(
            "no-key", message, fix="look for a line break or a curly quote in it"
        )
    return key or None


class Secrets:
    def __init__(self, key: str | None, address: Address) -> None:
        self._secrets = [key] if key else []
        for name, value in address.query:
            # Alone, a short value such as a version's would blank out too much.
            self._secrets.append(value if len(value) >= 8 else f"{name}={value}")
        self._secrets.sort(key=len, reverse=True)

    def hidden(self, text: str, shortest: int = 1) -> str:
        """`shortest` spares a reply from a stand-in key such as "none", which is also a
        word.
        """
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = re.sub("".join(map(_spellings, secret)), HIDDEN, text)
        return text


def _spellings(character: str) -> str:
    """A pattern for it as a server may echo it: bare, or escaped for a URL, for JSON or
    for a page.
    """
    if character.isascii() and character.isalnum():
        return character
    forms = []
    # A query's "+" is a space to one reader and a plus to another.
    readings = " +" if character in " +" else character
    for each in readings:
        encoded = each.encode(errors="replace")
        forms += [
            "".join(f"%(?:25)*{byte:02x}" for byte in encoded),
            rf"\\+u{ord(each):04x}",
            f"&#0*{ord(each)};",
            f"&#x0*{ord(each):x};",
            re.escape(html.escape(each)),
            rf"\\*{re.escape(each)}",
        ]
    return f"(?i:{'|'.join(forms)})"
