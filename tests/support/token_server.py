"""Made-up subscriptions for the pinned CLIs, and a service on loopback that renews them.

Claude Code's address for that is fixed, so the service is also an HTTPS proxy that answers every
request itself, with a certificate of its own. It connects to nothing.
"""

import base64
import json
import ssl
import threading
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tomlkit
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.agent_homes import AgentHome

_HOSTS = ("platform.claude.com", "api.anthropic.com", "oauth2.googleapis.com")
_SCOPES = ["user:inference", "user:profile"]


class TokenServer(ThreadingHTTPServer):
    """Each refresh token works once."""

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.certificate, self.tls = _certify(folder)
        self.valid = "refresh-0"
        #: The refresh tokens that it was sent, spent ones too.
        self.offered: list[str] = []

    def __enter__(self) -> "TokenServer":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def log_in(self, home: AgentHome, *, seconds: int, account: str = "ada") -> Path:
        """Replace the home's key by a login that lasts this long. Returns the login's file."""
        return {"claude": self._log_in_claude, "codex": self._log_in_codex}[home.kind](
            home, seconds, account
        )

    def answer_for_the_internet(self, home: AgentHome) -> None:
        home.env["NODE_EXTRA_CA_CERTS"] = str(self.certificate)
        proxy = dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"http://{self.host}")
        home.env.update(proxy | {"NO_PROXY": "127.0.0.1"})
        # The sandbox sets a proxy of its own, which would look the real host up.
        home.command[:0] = ["env", *(f"{name}={value}" for name, value in proxy.items())]

    def _log_in_claude(self, home: AgentHome, seconds: int, account: str) -> Path:
        home.env.pop("ANTHROPIC_API_KEY", None)
        self.answer_for_the_internet(home)
        (folder := home.folder / ".claude").mkdir(exist_ok=True)
        ids = {name: _uuid(name + account) for name in ("accountUuid", "organizationUuid")}
        state = {"hasCompletedOnboarding": True}
        state |= {"oauthAccount": {**ids, "emailAddress": f"{account}@example.com"}}
        (home.folder / ".claude.json").write_text(json.dumps(state))
        login = {
            "accessToken": f"access-of-{account}",
            "refreshToken": self.valid,
            "expiresAt": int(time.time() + seconds) * 1000,
            "scopes": _SCOPES,
            "subscriptionType": "max",
        }
        (file := folder / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
        return file

    def _log_in_codex(self, home: AgentHome, seconds: int, account: str) -> Path:
        home.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"http://{self.host}/oauth/token"
        home.env["HTTPS_PROXY"] = f"http://{self.host}"
        config = tomlkit.parse((file := home.folder / ".codex/config.toml").read_text()).unwrap()
        provider = config["model_providers"]["scripted"]
        provider.pop("env_key", None)
        provider["requires_openai_auth"] = True
        file.write_text(tomlkit.dumps({"chatgpt_base_url": f"http://{self.host}/", **config}))
        token = _jwt(seconds, account)
        tokens = {"id_token": token, "access_token": token, "refresh_token": self.valid}
        login = {"tokens": {**tokens, "account_id": account}}
        login |= {"auth_mode": "chatgpt", "last_refresh": datetime.now(UTC).isoformat()}
        (file := file.with_name("auth.json")).write_text(json.dumps(login))
        return file

    def renew(self, offered: str) -> tuple[int, dict[str, object]]:
        self.offered.append(offered)
        if offered != self.valid:
            return 400, {"error": "invalid_grant"}
        self.valid = f"refresh-{len(self.offered)}"
        token = _jwt(86_400, "ada")
        tokens = {"access_token": token, "id_token": token, "refresh_token": self.valid}
        return 200, {**tokens, "expires_in": 86_400, "scope": " ".join(_SCOPES)}


class _Handler(BaseHTTPRequestHandler):
    server: TokenServer

    def log_message(self, *_: object) -> None:
        """Keep stderr quiet."""

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def do_CONNECT(self) -> None:
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as inner:
            _Handler(inner, self.client_address, self.server)

    def do_GET(self) -> None:
        if self.path.endswith("/accounts/check"):  # Codex's TUI does not start without it
            account = {
                "id": "ada",
                "plan_type": "plus",
                "account_routing_override": "NO_CONSTRAINT",
            }
            account["workspace_backend_origin"] = f"https://{self.server.host}"
            self._send(200, {"accounts": [account]})
        else:
            self._send(404, {})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"] or 0))
        if self.path.endswith("/oauth/token"):
            self._send(*self.server.renew(json.loads(body)["refresh_token"]))
        elif self.path == "/token":  # Google's
            self._send(200, {"access_token": "VERTEXTOKEN", "expires_in": 3600})
        else:
            self._send(404, {})

    def _send(self, status: int, reply: dict[str, object]) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body := json.dumps(reply).encode())))
        self.end_headers()
        self.wfile.write(body)


def _uuid(name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def _jwt(seconds: int, account: str) -> str:
    plan = {"chatgpt_plan_type": "plus", "chatgpt_account_id": account, "chatgpt_user_id": account}
    claims = {"exp": int(time.time() + seconds), "https://api.openai.com/auth": plan}
    claims["email"] = f"{account}@example.com"
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, "unsigned"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def _certify(folder: Path) -> tuple[Path, ssl.SSLContext]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Token server of a test")
    hosts = [x509.DNSName(host) for host in _HOSTS]
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
    pem = serialization.Encoding.PEM
    certificate, secret = folder / "token-server.pem", folder / "token-server.key"
    certificate.write_bytes(signed.sign(key, hashes.SHA256()).public_bytes(pem))
    secret.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, secret)
    return certificate, context
