"""The directory itself: whose it is, who may read it, and that one process has it."""

import fcntl
import logging
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from streams.errors import Unavailable

log = logging.getLogger(__name__)

STATE_FILE = "state.db"
HISTORY_FILE = "history.db"
# The state is made under this name, so that a `STATE_FILE` with nothing in it is a damaged one.
UNFINISHED_FILE = "state.db.new"
# A volume that was only just formatted is empty too.
_LEFT_BY_OTHERS = ("lost+found", ".DS_Store")
_OTHERS_RIGHTS = stat.S_IRWXG | stat.S_IRWXO


@contextmanager
def locked(path: Path) -> Iterator[int]:
    """Creates it if need be, and gives its descriptor. The kernel unlocks it after a crash."""
    try:
        path.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    except FileExistsError:
        raise Unavailable(f"the data directory {path} is not a directory") from None
    except OSError as error:
        raise Unavailable(f"cannot open the data directory {path}: {error.strerror}") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unavailable(
                f"another process is using the data directory {path}: stop it, or choose another"
            ) from None
        _check(path)
        yield descriptor
    finally:
        os.close(descriptor)


def create_private(file: Path) -> None:
    """SQLite would let everybody read it. It gives its journals the rights of the file."""
    file.touch(mode=stat.S_IRUSR | stat.S_IWUSR)


def make_private(path: Path) -> None:
    """State includes objects and lines of pods' logs."""
    for each in (path, *_own_files(path)):
        if (mode := stat.S_IMODE(each.stat().st_mode)) & _OTHERS_RIGHTS:
            try:
                each.chmod(mode & ~_OTHERS_RIGHTS)
            except PermissionError:
                log.warning("%s has another owner, so it cannot be made private", each)


def is_foreign(path: Path) -> bool:
    """Whether it holds files, and none of them is a data directory's."""
    return (
        os.access(path, os.R_OK) and path.is_dir() and bool(_others(path)) and not _own_files(path)
    )


def _others(path: Path) -> list[str]:
    names = sorted(each.name for each in path.iterdir())
    return [n for n in names if n not in _LEFT_BY_OTHERS and not n.startswith(UNFINISHED_FILE)]


def _own_files(path: Path) -> list[Path]:
    return [*path.glob(f"{STATE_FILE}*"), *path.glob(f"{HISTORY_FILE}*")]


def _check(path: Path) -> None:
    if (others := _others(path)) and STATE_FILE not in others:
        raise Unavailable(
            f"{path} holds {others[0]} but no {STATE_FILE}, so it is not a whole data directory of "
            "Fleetstream's: choose an empty or a new one"
        )
    for each in (path, *_own_files(path)):
        # Root could write all the same, but whoever took the right away meant it.
        if not (each.stat().st_mode & 0o222 and os.access(each, os.W_OK)):
            raise Unavailable(f"{each} is read-only, and a data directory must be written to")
