"""Paced MJPEG servers on loopback, which stand in for cameras."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
from clips import BITS, stamp


def jpeg(images, number):
    return cv2.imencode(".jpg", stamp(images[number % len(images)], number))[1].tobytes()


@contextlib.contextmanager
def camera(images, origin_s, rate_hz=25, lateness_s=lambda number: 0, unplugged=lambda number: False):
    """Yield a URL. Frame n is due at `origin_s + n / rate_hz`; a lateness of None loses it."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with contextlib.suppress(OSError):
                for number in range(int((time.perf_counter() - origin_s) * rate_hz) + 1, 2**BITS):
                    if unplugged(number):
                        return
                    if (late_s := lateness_s(number)) is None:
                        continue
                    body = jpeg(images, number)
                    if closing.wait(origin_s + number / rate_hz + late_s - time.perf_counter()):
                        return
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(body)}\r\n\r\n"
                    self.wfile.write(head.encode() + body + b"\r\n")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            closing.set()
            server.shutdown()


@contextlib.contextmanager
def cameras(eyes, left=None, right=None):
    origin_s = time.perf_counter()
    with camera(eyes[0], origin_s, **left or {}) as first, camera(eyes[1], origin_s, **right or {}) as second:
        yield first, second, origin_s
