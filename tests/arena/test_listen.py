import socket

import pytest

from machiyomi.arena.servers.listen import listening

HANDSHAKE = (
    "GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


@pytest.fixture(scope="module")
def port():
    with listening(lambda link: None, None, "127.0.0.1", 0) as bound:
        yield bound


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("127.0.0.1:11600", None, b"101"),
        ("LOCALHOST", "http://localhost:3000", b"101"),
        ("other.example", None, b"403"),
        ("localhost.other.example", None, b"403"),
        ("127.0.0.1", "https://other.example", b"403"),
        ("127.0.0.1", "null", b"403"),
        ("127.0.0.1", "http://[", b"403"),
    ],
)
def test_a_websocket_is_closed_to_other_sites(port, host, origin, status):
    headers = f"Host: {host}\r\n" + (f"Origin: {origin}\r\n" if origin else "")
    with socket.create_connection(("127.0.0.1", port)) as visitor:
        visitor.sendall(f"{HANDSHAKE}{headers}\r\n".encode())
        assert visitor.recv(100).split()[1] == status
