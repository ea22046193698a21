"""What every child process does first."""

import multiprocessing
import os
import threading


def leave_with_parent() -> None:
    """A parent that is killed outright must not leave children that hold its port or its pipes."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            while os.getppid() == parent.pid:
                threading.Event().wait(0.1)
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
