"""An HTTP server on the loopback interface, for tests of HTTP clients."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SHUTDOWN_POLL_SECONDS = 0.01


class _RequestHandler(BaseHTTPRequestHandler):
    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, content = self.server.respond(self, body)
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = handle_request

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """Serves on a free port until it is closed. `respond(request, body)` returns a status, headers and content."""

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
