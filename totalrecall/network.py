"""Reaching another machine: through this one's proxy, trusting the authorities that it trusts."""

import ipaddress
import os
import ssl
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi
import truststore

from totalrecall.errors import RecallError


class NetworkMisconfigured(RecallError):
    pass


def client_options(url: str) -> dict[str, Any]:
    """Return the options for an httpx client that is to reach `url`. By itself it would proxy loopback calls too."""
    return {"proxy": _proxy_for(url), "verify": _authorities(), "trust_env": False}


def advice_on(error: BaseException | None) -> str:
    """Return a sentence to add, if a certificate was the cause."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return " Its certificate is not trusted: add its authority to the system's store." if error else ""


def _proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not (proxy and parts.hostname) or _is_loopback(parts.hostname) or proxy_bypass(parts.netloc):
        return None
    scheme, _, address = proxy.rpartition("://")
    # GNOME writes socks://, and curl takes an address with no scheme.
    scheme = {"socks": "socks5", "": "http"}.get(scheme.lower(), scheme.lower())
    if scheme not in ("http", "https", "socks5", "socks5h"):
        raise NetworkMisconfigured(f"A {scheme} proxy cannot be used. Set HTTPS_PROXY to an http or socks5 one.")
    return f"{scheme}://{address}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _authorities() -> ssl.SSLContext:
    """Return the system's store, and a bundle beside it, as a slim container has no store."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    bundle = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(bundle)
    except OSError as error:
        raise NetworkMisconfigured(f"{bundle} holds no certificates. Correct or unset SSL_CERT_FILE.") from error
    return context
