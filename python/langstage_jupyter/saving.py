"""Closes three gaps in how Jupyter saves a file.

Jupyter empties the file first, and then makes the text in another thread. A read in between finds
it broken and puts the backup back, which silently undoes the save. A crash in between leaves it
empty. And a save has no precondition, so of two clients that save at once, one loses its change.
"""

import contextlib
import hashlib
import io
import os
import shutil
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from jupyter_server.services.contents.fileio import FileManagerMixin
from tornado.web import HTTPError

# The hash that the save under way expects its file to have. A missing file's is empty.
_expected_hash: ContextVar[str | None] = ContextVar("expected_hash", default=None)
# That of what it has written, which spares the engine a request.
_written_hash: ContextVar[str | None] = ContextVar("written_hash", default=None)


def guard_saves(manager: Any) -> None:
    """Make the text first, then check the precondition and write with no pause between them."""
    if not isinstance(manager, FileManagerMixin):
        return
    write_in_place: Any = manager.atomic_writing

    @contextlib.contextmanager
    def write_at_once(path: str, text: bool = True, **options: Any) -> Iterator[IO[Any]]:
        buffer: Any = io.StringIO() if text else io.BytesIO()
        yield buffer
        expected = _expected_hash.get()
        _expected_hash.set(None)
        if expected is not None:
            file, content = Path(path).resolve(), buffer.getvalue().encode()
            _require(file, expected, manager.hash_algorithm)
            if _swap_in(file, content):
                _written_hash.set(hashlib.new(manager.hash_algorithm, content).hexdigest())
                return
        with write_in_place(path, text=text, **options) as stream:
            stream.write(buffer.getvalue())
            # Jupyter restores its backup only if a full disk shows before this block ends.
            stream.flush()

    manager.atomic_writing = write_at_once  # type: ignore[method-assign, assignment]
    if _is_stock(manager):
        manager.register_pre_save_hook(_note_precondition)  # type: ignore[attr-defined]
        manager.register_post_save_hook(_tell_hash)  # type: ignore[attr-defined]


def saves_verbatim(manager: Any) -> bool:
    """Whether a save that succeeds is known to have stored what was sent."""
    hooks = {manager.pre_save_hook, *manager._pre_save_hooks}
    hooks |= {manager.post_save_hook, *manager._post_save_hooks}
    return _is_stock(manager) and hooks <= {None, _note_precondition, _tell_hash}


def plain_root(manager: Any) -> str | None:
    """The folder in which a notebook's hash is the SHA-256 of its file, if there is one."""
    is_plain = isinstance(manager, FileManagerMixin) and _is_stock(manager)
    return str(manager.root_dir) if is_plain and manager.hash_algorithm == "sha256" else None


def _is_stock(manager: Any) -> bool:
    """Others, such as jupytext's, write several files and hash them in their own way."""
    return all(
        str(getattr(type(manager), method).__module__).startswith("jupyter_server.")
        for method in ("get", "save")
    )


def _note_precondition(model: dict[str, Any], **_: Any) -> None:
    _expected_hash.set(model.get("langstage_if_hash"))
    _written_hash.set(None)


def _tell_hash(model: dict[str, Any], **_: Any) -> None:
    if written := _written_hash.get():
        model["langstage_hash"] = written


def _require(file: Path, expected_hash: str, algorithm: str) -> None:
    found = ""
    with contextlib.suppress(FileNotFoundError), file.open("rb") as content:
        found = hashlib.file_digest(content, algorithm).hexdigest()
    if found != expected_hash:
        raise HTTPError(412, "the file has changed since it was read")
    # Root could write to it all the same.
    if found and not file.stat().st_mode & 0o222:
        raise HTTPError(403, "the file is read-only. Make it writable, or work on a copy")


def _swap_in(file: Path, content: bytes) -> bool:
    """Replace the file in a way that a crash cannot cut short, if it stays the same to others."""
    new = file.with_name(f".~{os.getpid()}{file.name}")
    try:
        old = file.stat()
        with new.open("xb") as stream:
            made = new.stat()
            if (old.st_uid, old.st_gid, old.st_nlink) != (made.st_uid, made.st_gid, 1):
                return False
            shutil.copystat(file, new)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        new.replace(file)
    except OSError:
        return False
    finally:
        with contextlib.suppress(OSError):
            new.unlink()
    return True
