"""Stops any Python process of the tests from reaching beyond loopback, and notes each attempt.

tests/conftest.py loads it, and puts its folder on PYTHONPATH so that child processes do too.
"""

import ipaddress
import os
import socket
import sys

_HOST_OF = {
    "socket.connect": lambda _, address: address[0] if isinstance(address, tuple) else None,
    "socket.sendto": lambda _, address: address[0] if isinstance(address, tuple) else None,
    "socket.getaddrinfo": lambda host, *_: host,
    "socket.gethostbyname": lambda host: host,
}


def _is_local(host):
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in (None, "", "localhost", socket.gethostname())
    return address.is_loopback or address.is_unspecified


def _watch(event, arguments):
    if event not in _HOST_OF or _is_local(host := _HOST_OF[event](*arguments)):
        return
    # Dask finds its own address by aiming a UDP socket, which sends nothing.
    if event != "socket.connect" or arguments[0].type != socket.SOCK_DGRAM:
        with open(_ATTEMPTS, "a", encoding="utf-8") as attempts:  # noqa: PTH123 (starts faster)
            print(event, host, file=attempts)
    raise OSError(f"the tests may not reach {host}")


_ATTEMPTS = os.environ["MACHIYOMI_TEST_ATTEMPTS"]
sys.addaudithook(_watch)
