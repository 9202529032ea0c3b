"""Runs the command on a pseudo-terminal, as a person would."""

import contextlib
import os
import pty
import select
import termios

PATIENCE_SECONDS = 60


class Terminal:
    """The command with all three standard streams on a terminal, but for those given as keywords."""

    def __init__(self, cenote, *arguments, columns=100, **streams):
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (24, columns))
        cenote.environment["TERM"] = "xterm"
        self.process = cenote.start(*arguments, **{"stdin": slave, "stdout": slave, "stderr": slave, **streams})
        os.close(slave)
        self.shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    @property
    def screen(self):
        return self.shown.decode(errors="replace").replace("\r\n", "\n")

    def poll(self, seconds):
        """Takes in what has been printed, and returns whether there was any."""
        chunk = b""
        if select.select([self.master], [], [], seconds)[0]:
            with contextlib.suppress(OSError):  # the command has ended
                chunk = os.read(self.master, 65536)
        self.shown += chunk
        return bool(chunk)

    def answer(self, question, reply):
        while question not in self.screen:
            assert self.poll(PATIENCE_SECONDS), f"never asked {question!r}: {self.screen}"
        os.write(self.master, reply.encode())

    def finish(self):
        """Waits for the end, and returns the exit status."""
        while self.poll(PATIENCE_SECONDS):
            pass
        return self.process.wait(PATIENCE_SECONDS)
