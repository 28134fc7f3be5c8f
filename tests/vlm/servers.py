"""A real model server on loopback, for as long as a test needs it."""

import socket
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def running(command, log):
    """Yields its address, once its log gives that."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        log.open("w") as file,
        subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], stdout=file, stderr=file) as process,
    ):
        try:
            deadline = time.monotonic() + 300
            while f"127.0.0.1:{port}" not in log.read_text(errors="replace"):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text(errors="replace")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()
