"""What the supervised `nats-server` is given: its certificate and its configuration."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from dalang.fleet.machines.subjects import permissions

#: The name in the hub's certificate. An invitation pins the certificate, so any address will do.
TLS_NAME = "dalang-hub"
_LARGEST_LOG = 5 * 1024 * 1024


def make_certificate(now: datetime) -> tuple[str, str]:
    """It, and its key, as PEM."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, TLS_NAME)])
    # From a year back, for a machine whose clock is behind.
    since, until = now - timedelta(days=365), now + timedelta(days=365 * 50)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(since)
        .not_valid_after(until)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(TLS_NAME)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem).decode(), private.decode()


def render(folder: Path, host: str, port: int, owner: str, passwords: Mapping[str, str]) -> str:
    users = [
        {"user": name, "password": password}
        | {"permissions": permissions(name, makes_buckets=name == owner)}
        for name, password in passwords.items()
    ]
    config = {
        "host": host,
        "port": port,
        "pid_file": str(folder / "pid"),
        "log_file": str(folder / "log"),
        "logfile_size_limit": _LARGEST_LOG,
        "jetstream": {"store_dir": str(folder)},
        "tls": {"cert_file": str(folder / "cert.pem"), "key_file": str(folder / "key.pem")}
        | {"timeout": 10},
        "authorization": {"users": users, "timeout": 10},
    }
    return json.dumps(config, indent=1, ensure_ascii=False)
