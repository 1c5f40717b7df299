import json
import threading
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest
from websockets.sync.client import connect

from mentalize.web import server
from mentalize.web.app import Settings, make_app


class Seat:
    """One player's socket. `heard` keeps every message."""

    def __init__(self, socket):
        self.socket, self.heard = socket, []

    def until(self, kind, **fields):
        while True:
            self.heard.append(json.loads(self.socket.recv(120)))
            if self.heard[-1].items() >= {"kind": kind, **fields}.items():
                return self.heard[-1]

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def play(self, actions):
        for action in actions:
            self.send(action=action)
            picture = self.until("picture")
        return picture


class Client:
    """Talks to a server on this machine, as one browser."""

    def __init__(self, port, closing):
        self.port, self.closing = port, closing
        self.url = f"http://127.0.0.1:{port}/"

    def request(self, path, body=None, visitor="ada", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=300)
        headers = {"cookie": f"mentalize_visitor={visitor}", **headers}
        if isinstance(body, dict):
            body, headers["content-type"] = json.dumps(body), "application/json"
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        return response.status, text

    def ask(self, path, visitor="ada", **body):
        return json.loads(self.request(f"/api/{path}", body, visitor)[1])

    def cook(self, **form):
        usual = {"assistant": "idle", "mind": "none", "seat": 0, "real_time": False}
        return self.ask("cook", **usual | form)["key"]

    def connect(self, key, **options):
        address = f"ws://127.0.0.1:{self.port}/play/{key}"
        return Seat(self.closing.enter_context(connect(address, proxy=None, **options)))

    def sit(self, key):
        seat = self.connect(key)
        seat.until("clock")
        return seat


@pytest.fixture
def client_of():
    with ExitStack() as closing:
        yield lambda port: Client(port, closing)


@pytest.fixture
def serve(tmp_path, client_of):
    """Starts a server in this process. It saves to tmp_path/games and serves tmp_path."""
    with ExitStack() as closing:

        def start(**settings):
            listener = server.listen("127.0.0.1", 0)
            app = make_app(Settings(tmp_path / "games", tmp_path, **{"seed": 0} | settings))
            running = server.make_server(app)
            thread = threading.Thread(target=running.run, args=([listener],))
            port = listener.getsockname()[1]
            thread.start()
            closing.callback(thread.join)
            closing.callback(setattr, running, "should_exit", True)
            return client_of(port)

        yield start
