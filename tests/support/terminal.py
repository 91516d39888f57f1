"""A program on a pseudo-terminal, and the screen that an emulator makes of what it writes."""

import base64
import contextlib
import fcntl
import os
import re
import signal
import struct
import subprocess
import termios
import threading

import pyte

from .waiting import PATIENCE

ENTER, ESCAPE, TAB, CTRL_C, CTRL_D, CTRL_U = "\r", "\x1b[27u", "\t", "\x03", "\x04", "\x15"
DOWN, RIGHT = "\x1b[B", "\x1b[C"

_COPY = re.compile(rb"\x1b\]52;c;([^\x07\x1b]*)[\x07\x1b]")


class Terminal:
    def __init__(self, account, *args, size=(120, 36), env=None, program="langshark"):
        self._screen = pyte.Screen(*size)
        self._stream, self._fed = pyte.ByteStream(self._screen), 0
        self.written = bytearray()
        self._changed = threading.Condition()
        self._ours, self._its = os.openpty()
        self._modes = termios.tcgetattr(self._its)
        self._set_size(size)
        self.process = subprocess.Popen(
            [account.command.with_name(program), *args],
            cwd=account.workspace,
            env=account.environment({"TERM": "xterm-256color", "TZ": "UTC", **(env or {})}),
            stdin=self._its,
            stdout=self._its,
            stderr=self._its,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._ours, 1 << 16):
                with self._changed:
                    self.written += data
                    self._changed.notify_all()

    def _set_size(self, size):
        fcntl.ioctl(self._ours, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))

    def resize(self, *size):
        with self._changed:
            self.screen.resize(size[1], size[0])
        self._set_size(size)

    @property
    def screen(self):
        """The emulator is slow, so it runs only when someone looks."""
        with self._changed:
            self._stream.feed(bytes(self.written[self._fed :]))
            self._fed = len(self.written)
        return self._screen

    @property
    def text(self):
        with self._changed:
            return "".join(line.rstrip() + "\n" for line in self.screen.display)

    @property
    def highlighted(self):
        return next((line for line in self.text.splitlines() if line.startswith("\u203a")), "")

    def colour_of(self, part):
        lines = enumerate(self.text.splitlines())
        row, column = next((row, line.index(part)) for row, line in lines if part in line)
        return self.screen.buffer[row][column].fg

    def until(self, condition, what="a change"):
        with self._changed:
            found = self._changed.wait_for(condition, PATIENCE)
            assert found, f"gave up waiting for {what}:\n{self.text}"
        return found

    def press(self, *keys):
        os.write(self._ours, "".join(keys).encode())
        return self

    def shows(self, *parts, without=()):
        """Wait until all the parts are on the screen, wherever its lines break."""

        def holds():
            text = " ".join(self.text.split())
            return all(part in text for part in parts) and not any(it in text for it in without)

        self.until(holds, f"{parts} without {without}")
        return self

    def is_on(self, part):
        self.until(lambda: part in self.highlighted, f"the cursor on {part}")
        return self

    def copy(self, key="c"):
        """What the key asks the terminal to put on the clipboard."""
        start = len(self.written)
        self.press(key).until(lambda: _COPY.search(self.written, start), "a copy")
        return base64.b64decode(_COPY.search(self.written, start)[1]).decode()

    def assert_restored(self, status=0):
        assert self.process.wait(PATIENCE) == status
        self.until(lambda: self.written.rfind(b"\x1b[?1049l") > self.written.rfind(b"\x1b[?1049h"))
        assert not self.screen.cursor.hidden
        assert termios.tcgetattr(self._its) == self._modes

    def close(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self._its)
        os.close(self._ours)
