"""Encrypt, sign and post one notice. This blocks, and its imports are slow: use a thread."""

import base64
import re
import threading
from urllib.parse import urlsplit

from dalang.core.errors import InvalidInput, Unavailable
from dalang.core.home import Home, write_private
from dalang.runs.push.models import Subscription
from dalang.runs.push.schemas import Notice

KEY_FILE = "push.key"
KEPT_SECONDS = 24 * 3600
_SECONDS = 10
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
        point = base64.urlsafe_b64decode(f"{p256dh}=")
        EllipticCurvePublicKey.from_encoded_point(SECP256R1(), point)
    except ValueError:
        raise InvalidInput("p256dh is not a P-256 public key. Subscribe again.") from None


def contact(public_url: str) -> str:
    """Push services demand one, and Apple's refuses a made-up one. It takes no port or path."""
    host = urlsplit(public_url).hostname or ""
    return f"https://{host}" if re.fullmatch(r"[\w-]+(\.[\w-]+)+", host) else _NOBODY


def post(home: Home, sender: str, to: Subscription, notice: Notice) -> int:
    """The push service's HTTP status."""
    import requests
    from py_vapid import Vapid
    from pywebpush import WebPushException, webpush

    with requests.Session() as session:
        session.max_redirects = 0
        try:
            reply = webpush(
                {"endpoint": to.endpoint, "keys": {"p256dh": to.p256dh, "auth": to.auth}},
                notice.model_dump_json(),
                vapid_private_key=Vapid.from_pem(_private_key(home)),
                vapid_claims={"sub": sender},
                ttl=KEPT_SECONDS,
                headers={"Urgency": "high"},
                timeout=_SECONDS,
                requests_session=session,
            )
        except WebPushException as refusal:
            reply = refusal.response
        except requests.RequestException as error:  # its text holds the endpoint, a secret
            raise Unavailable(f"Cannot reach the push service: {type(error).__name__}.") from None
    assert isinstance(reply, requests.Response)
    return reply.status_code


def _private_key(home: Home) -> bytes:
    from py_vapid import Vapid

    path = home.root / KEY_FILE
    with _making_key:
        if not path.exists():
            key = Vapid()
            key.generate_keys()
            write_private(path, key.private_pem())
    return path.read_bytes()
