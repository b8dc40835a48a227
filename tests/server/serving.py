"""Real servers on the loopback address."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx2
import pytest

from hf_sern.server.running import listen, server_of, url_of

KEY = "a-key-for-tests"
HEADS = {
    "valence": {"problem_type": "regression", "bounds": [-1, 1]},
    "feelings": {"problem_type": "multi_label_classification", "labels": ["pride", "grief"]},
    "topic": {"labels": ["work", "home"]},
}


def client_of(url):
    return httpx2.Client(base_url=url, trust_env=False, timeout=60, verify=False)


@contextmanager
def in_a_thread(app):
    with listen("127.0.0.1", 0) as listener, client_of(url_of(listener)) as client:
        server = server_of(app)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        client.app = app
        try:
            client.get("/health")
            yield client
        finally:
            server.should_exit = True
            thread.join(60)


@contextmanager
def in_a_process(*flags, **environment):
    """`hf-sern serve`, in a process group of its own."""
    command = [sys.executable, "-m", "hf_sern_cli", "serve", "--port", "0", *map(str, flags)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen(command, env=os.environ | environment, **options) as process:
        try:
            found = next(filter(None, (re.search(r"Serving at (http://[\d.:]+)", line) for line in process.stdout)))
            with client_of(found[1]) as client:
                client.get("/health")
                yield process, client
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def begun(client, path, body, sent=None):
    """A connection on which a request has been sent, or its body's first `sent` bytes."""
    content = json.dumps(body).encode()
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {len(content)}\r\n\r\n"
    connection.sendall(head.encode() + content[:sent])
    return connection


def answer_on(connection):
    with connection, connection.makefile("rb") as stream:
        head, _, body = stream.read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body), head.decode().lower()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def close_to(wanted):
    """For nested results."""
    if isinstance(wanted, dict):
        return {key: close_to(value) for key, value in wanted.items()}
    if isinstance(wanted, list):
        return list(map(close_to, wanted))
    return pytest.approx(wanted, abs=1e-4) if isinstance(wanted, float) else wanted
