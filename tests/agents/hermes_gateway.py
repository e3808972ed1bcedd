"""Run by Hermes's own Python: its whole gateway, which can reach only the given ports of this machine."""

import asyncio
import sys

ALLOWED = {("127.0.0.1", int(port)) for port in sys.argv[1:]}


def stay_here(event, values):
    """Hermes would look up its model in catalogues on the web, and fetch helper programs."""
    address = values[:2] if event == "socket.getaddrinfo" else values[1] if event == "socket.connect" else None
    if address and address not in ALLOWED:
        raise OSError("The test has no network.")


if __name__ == "__main__":
    sys.addaudithook(stay_here)
    from gateway.run import start_gateway

    asyncio.run(start_gateway(verbosity=1))
