"""Serving the page on this computer alone."""

import socket
import threading
import webbrowser
from collections.abc import Mapping

import uvicorn

from lrtag.errors import UsageError
from lrtag.web.app import application
from lrtag.web.guard import Guard
from lrtag.workbench.annotation.session import Session


def listening(port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise UsageError(f"Port {port} is taken or not allowed. Choose another --port.") from None
    # Connections inherit it. Without it each answer would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    def __init__(
        self, session: Session, listener: socket.socket, write_choices: Mapping[str, str]
    ) -> None:
        self._guard, self._listener = Guard(application(session, write_choices)), listener
        self._root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.address = f"{self._root}/{self._guard.token}/"
        super().__init__(
            uvicorn.Config(
                self._guard,
                http="h11",
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
            )
        )

    def start(self) -> threading.Thread:
        """It serves until `should_exit` is set."""
        thread = threading.Thread(target=self.run, args=([self._listener],), daemon=True)
        thread.start()
        return thread

    def open_browser(self) -> None:
        address = f"{self._root}/{self._guard.ticket}"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
