"""A company's network, on loopback: a SOCKS proxy, and HTTPS under an authority of its own."""

import socket
import socketserver
import ssl
import threading
from contextlib import suppress

import trustme
from werkzeug.serving import make_server

from tests.support import running

HOST = "service.test"  # a name that only the proxy knows


def serving_https(app, authority_file):
    """Writes the certificate of its authority to the file."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(authority_file)
    authority.issue_cert(HOST, "127.0.0.1", "localhost").configure_cert(context)
    return running(make_server("127.0.0.1", 0, app, threaded=True, ssl_context=context))


def _pass_on(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class _Socks(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        client.recv(512)
        client.sendall(b"\5\0")
        self.server.asked.append(client.recv(512)[5:-2].decode(errors="replace"))
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            client.sendall(b"\5\0\0\1" + bytes(6))
            threading.Thread(target=_pass_on, args=(client, target), daemon=True).start()
            _pass_on(target, client)


def socks_proxy(target_port):
    """Whatever host it is asked for, it connects to this port of loopback. `asked` lists those hosts."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Socks)
    server.daemon_threads, server.asked, server.target_port = True, [], target_port
    server.address = f"127.0.0.1:{server.server_address[1]}"
    return running(server)
