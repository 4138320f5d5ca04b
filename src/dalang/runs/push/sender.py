"""Encrypt, sign and post one notice. This blocks, and its imports are slow: use a thread."""

import base64
import re
import threading
import time
from urllib.parse import urlsplit

from dalang.core.errors import InvalidInput, Unavailable
from dalang.core.home import Home, write_private
from dalang.runs.push.models import Subscription
from dalang.runs.push.schemas import Notice

KEY_FILE = "push.key"
KEPT_SECONDS = 24 * 3600
_SECONDS, _SIGNED_SECONDS = 10, 12 * 3600
_NOBODY = "mailto:dalang@example.com"
_making_key = threading.Lock()


def public_key(home: Home) -> str:
    from cryptography.hazmat.primitives.serialization import (
        Encoding,
        PublicFormat,
        load_pem_private_key,
    )

    key = load_pem_private_key(_private_key(home), None).public_key()
    point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


def check_browser_key(p256dh: str) -> None:
    from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, EllipticCurvePublicKey

    try:
        EllipticCurvePublicKey.from_encoded_point(SECP256R1(), _decoded(p256dh))
    except ValueError:
        raise InvalidInput("p256dh is not a P-256 public key. Subscribe again.") from None


def contact(public_url: str) -> str:
    """Push services demand one, and Apple's refuses a made-up one. It takes no port or path."""
    host = urlsplit(public_url).hostname or ""
    return f"https://{host}" if re.fullmatch(r"[\w-]+(\.[\w-]+)+", host) else _NOBODY


def post(home: Home, sender: str, to: Subscription, notice: Notice) -> int:
    """The push service's HTTP status."""
    import http_ece
    import httpx2
    from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, generate_private_key
    from py_vapid import Vapid

    body = http_ece.encrypt(
        notice.model_dump_json().encode(),
        private_key=generate_private_key(SECP256R1()),
        dh=_decoded(to.p256dh),
        auth_secret=_decoded(to.auth),
        version="aes128gcm",
    )
    audience = "{0.scheme}://{0.netloc}".format(urlsplit(to.endpoint))
    claims = {"sub": sender, "aud": audience, "exp": int(time.time()) + _SIGNED_SECONDS}
    headers = {"Content-Encoding": "aes128gcm", "TTL": str(KEPT_SECONDS), "Urgency": "high"}
    headers |= Vapid.from_pem(_private_key(home)).sign(claims)
    try:
        return httpx2.post(to.endpoint, content=body, headers=headers, timeout=_SECONDS).status_code
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:  # its text holds the endpoint, a secret
        raise Unavailable(f"Cannot reach the push service: {type(error).__name__}.") from None


def _decoded(key: str) -> bytes:
    return base64.urlsafe_b64decode(f"{key}==")


def _private_key(home: Home) -> bytes:
    from py_vapid import Vapid

    path = home.root / KEY_FILE
    with _making_key:
        if not path.exists():
            key = Vapid()
            key.generate_keys()
            write_private(path, key.private_pem())
    return path.read_bytes()
