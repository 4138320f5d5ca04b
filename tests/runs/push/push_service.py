"""A stand-in push service with TLS on loopback. It also plays the browser, and so decrypts."""

import base64
import ipaddress
import json
import os
import ssl
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import http_ece
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat


class PushService(ThreadingHTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.certificate = _self_signed(folder / "push-service.pem")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        #: What to answer for a device, if not 201.
        self.statuses: dict[str, int] = {}
        self.posts: list[tuple[str, int, dict]] = []
        self.authorization = ""

    def subscription(self, device: str) -> dict[str, str]:
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return {
            "endpoint": f"https://127.0.0.1:{self.server_port}/{device}",
            "p256dh": base64.urlsafe_b64encode(point).decode(),
            "auth": base64.urlsafe_b64encode(self.auth).decode(),
        }

    def notices(self, device: str, status: int = 201) -> list[dict]:
        return [notice for *to, notice in self.posts if to == [device, status]]


class _Handler(BaseHTTPRequestHandler):
    server: PushService

    def do_POST(self) -> None:
        service, device = self.server, self.path[1:]
        sealed = self.rfile.read(int(self.headers["Content-Length"]))
        opened = http_ece.decrypt(sealed, private_key=service.key, auth_secret=service.auth)
        status = service.statuses.get(device, 201) if len(sealed) <= 4096 else 413
        service.authorization = self.headers["Authorization"]
        service.posts.append((device, status, json.loads(opened)))
        self.send_response(status)
        self.end_headers()


def _self_signed(path: Path) -> Path:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=push service")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    hour = timedelta(hours=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    certificate = draft.add_extension(address, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(Encoding.PEM) + secret)
    return path
