"""Settings for a process that may reach loopback alone. Any other try is stopped and printed."""

import sys

from tests.server_settings import *  # noqa: F403

BLOCKED = "BLOCKED a call to"


def _keep_to_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        print(BLOCKED, host, file=sys.stderr, flush=True)
        raise OSError("there is no network")


sys.addaudithook(_keep_to_loopback)
