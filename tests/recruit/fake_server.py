"""An HTTP server on loopback that can be told to fail, before or after a call takes effect."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = "drop"


class Answer(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


class FakeServer:
    """Subclasses give `name_of(request)`, `answer(request, body)` and `failure(status)`."""

    def __init__(self):
        self.calls, self.faults, self.lock = [], [], threading.RLock()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                with suppress(ConnectionError):
                    fake.serve(self)

            do_GET = do_POST = do_PATCH = handle_any

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def fail(self, call, how, *, after=False, times=1):
        """`how` is a status, DROP, or a function to run before the connection is dropped."""
        self.faults += [(call, how, after)] * times

    def count(self, call):
        return sum(bool(re.search(call, name)) for name in self.calls)

    def serve(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        name = self.name_of(request)
        with self.lock:
            self.calls.append(name)
            fault = next((fault for fault in self.faults if re.search(fault[0], name)), None)
            if fault:
                self.faults.remove(fault)
            if not fault or fault[2]:
                try:
                    status, answer = self.answer(request, body)
                except Answer as early:
                    status, answer = early.status, early.body
        if fault and isinstance(fault[1], int):
            status, answer = self.failure(fault[1])
        elif fault:
            return fault[1] == DROP or fault[1]()
        is_page = isinstance(answer, str)
        content = (answer if is_page else json.dumps(answer)).encode()
        request.send_response(status)
        request.send_header("Content-Type", "text/html" if is_page else "application/json")
        request.send_header("Content-Length", str(len(content)))
        request.end_headers()
        request.wfile.write(content)
