"""Credentials that we hand out: 256 random bits behind a prefix, stored only as a hash."""

import hashlib
import secrets


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_urlsafe(32)


def secret_hash(secret: str) -> str:
    """No salt or stretching is needed: nobody can guess a secret this long."""
    return hashlib.sha256(secret.encode()).hexdigest()
