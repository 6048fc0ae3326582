"""Put several new files in place as one step, which can be undone until its last file has moved.

A journal is written first. Whoever finds it later, after an error or a kill, can tell whether the
step was finished, and can bring the old files back if it was not.
"""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from .checkpoints import flush_to_disk

JOURNAL, OLD = "replacing.json", "old"


def stamp(path: Path) -> list[int] | None:
    """What a file keeps when it is moved, and another file of its name would not have."""
    if not path.exists():
        return None
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns]


class Replacement:
    """The moves of one workspace's results into their folder."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.journal = workspace / JOURNAL
        self.old = workspace / OLD

    def carry_out(self, folder: Path, new: Mapping[str, Path], retired: Collection[str]) -> None:
        """Move the `new` files into `folder` under their names, and the `retired` names out of it.

        The last name vouches for the others: its old file leaves first and its new one arrives last.
        So a reader never takes a mixture of old and new for a whole result.
        """
        leaving = [name for name in (*reversed(list(new)), *retired) if os.path.lexists(folder / name)]
        if leaving:
            for source in new.values():
                flush_to_disk(source)
        self._write_journal(folder, new)
        folder.mkdir(parents=True, exist_ok=True)
        if len(new) > 1 or retired:  # a single file is replaced in one move
            self.old.mkdir(exist_ok=True)
            for name in leaving:
                (folder / name).replace(self.old / name)
        for name, source in new.items():
            source.replace(folder / name)

    def _write_journal(self, folder: Path, new: Mapping[str, Path]) -> None:
        # Paths are relative, so that the journal still holds after the whole project has moved.
        entries = {
            "folder": os.path.relpath(folder.resolve(), self.workspace),
            "folder_is_new": not folder.exists(),
            "moves": [
                [name, str(source.relative_to(self.workspace)), stamp(source)] for name, source in new.items()
            ],
        }
        partial = self.journal.with_suffix(".partial")
        partial.write_text(json.dumps(entries))
        partial.replace(self.journal)

    @property
    def begun(self) -> bool:
        """Whether files may have moved."""
        return self.journal.exists()

    @property
    def finished(self) -> bool:
        """Whether the last file has moved."""
        if not self.begun:
            return False
        _, last_source, _ = json.loads(self.journal.read_text())["moves"][-1]
        return not (self.workspace / last_source).exists()

    def undo(self) -> None:
        """Take the new files back and restore the old ones. Safe to interrupt and to repeat."""
        entries = json.loads(self.journal.read_text())
        folder = (self.workspace / entries["folder"]).resolve()
        for name, source, new_stamp in entries["moves"]:
            if not (self.workspace / source).exists() and stamp(folder / name) == new_stamp:
                (folder / name).replace(self.workspace / source)
        voucher = entries["moves"][-1][0]
        for path in sorted(self.old.glob("*"), key=lambda path: path.name == voucher):
            if not os.path.lexists(folder / path.name):  # what has been put there since is not ours
                folder.mkdir(parents=True, exist_ok=True)
                path.replace(folder / path.name)
        if entries["folder_is_new"]:
            with suppress(OSError):
                folder.rmdir()
        self.journal.unlink()
