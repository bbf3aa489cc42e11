"""Temporary files, for the results that the library gives only as files."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator

from halograph._ranks import Ranks


class Scratch:
    """A folder that rank 0 has made, and in which all ranks may write."""

    def __init__(self, ranks: Ranks, folder: bytes) -> None:
        self._ranks, self._folder = ranks, folder

    def path(self, name: str) -> bytes:
        """Returns the path of a file in the folder."""
        return os.path.join(self._folder, name.encode())

    def read(self, name: str) -> bytes:
        """Collective. Gives every rank a file's content, which is empty if there is no file."""
        content = b""
        if self._ranks.rank == 0:
            with contextlib.suppress(FileNotFoundError), open(self.path(name), "rb") as file:
                content = file.read()
        return self._ranks.bytes_of_first(content)


@contextlib.contextmanager
def scratch_folder(ranks: Ranks) -> Iterator[Scratch]:
    """Collective. Makes a folder under TMPDIR, and removes it after the block."""
    folder = tempfile.mkdtemp(prefix=b"halograph.") if ranks.rank == 0 else b""
    try:
        yield Scratch(ranks, ranks.bytes_of_first(folder))
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
