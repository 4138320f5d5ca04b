"""Secrets that Dalang must be able to read again are stored sealed, with AES-256-GCM."""

import base64
import hashlib
import os
import threading
from typing import TYPE_CHECKING

from dalang.core.home import Home, write_private

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KEY_FILE, KEY_VARIABLE = "secret.key", "DALANG_SECRET_KEY"
_NONCE_BYTES = 12
_MARK = "sealed:"
_making_key = threading.Lock()


def seal(home: Home, secret: str) -> str:
    return base64.b64encode(encrypt(_key(home), secret.encode())).decode()


def unseal(home: Home, sealed: str) -> str | None:
    """None if it was sealed with another key: the secret is then as good as absent."""
    try:
        secret = decrypt(_key(home), base64.b64decode(sealed))
        return None if secret is None else secret.decode()
    except ValueError:
        return None


def encrypt(key: str, content: bytes) -> bytes:
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + _cipher(key).encrypt(nonce, content, None)


def decrypt(key: str, raw: bytes) -> bytes | None:
    from cryptography.exceptions import InvalidTag

    try:
        return _cipher(key).decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], None)
    except (InvalidTag, ValueError):
        return None


def seal_for_file(home: Home, secret: str) -> str:
    """Marked, for a file in which a person may also write a secret as it is."""
    return _MARK + seal(home, secret)


def unseal_from_file(home: Home, stored: str) -> str | None:
    return unseal(home, stored.removeprefix(_MARK)) if stored.startswith(_MARK) else stored


def _cipher(key: str) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hashlib.sha256(key.strip().encode()).digest())


def _key(home: Home) -> str:
    return os.environ.get(KEY_VARIABLE) or _stored_key(home)


def _stored_key(home: Home) -> str:
    path = home.root / KEY_FILE
    with _making_key:
        if not path.exists():
            write_private(path, os.urandom(32).hex())
    return path.read_text()
