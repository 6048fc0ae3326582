"""The hidden folder in which every result is made, under two rules.

Unfinished work outlives every failure, and goes only when its output has been written.
Old results go only once the new ones are whole, and only those that are written anew.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .checkpoints import holds_saved_work
from .locking import LockedError, has_held_lock, has_lock_file, locked
from .messages import InputError
from .outputs import (
    NO_INPUTS,
    Inputs,
    check_inputs_are_safe,
    check_is_free,
    nearest_folder,
    output_file,
    unwritable,
)
from .paths import AnyPath, as_path
from .provenance import signature
from .replacing import Replacement

PREFIX = ".cyclopean-unfinished"
PATIENCE_S = 2.0  # for a run that is just ending


class Workspace:
    """Where one job makes its results.

    Attributes
    ----------
    results
        An empty folder. The files that the job writes here, under its names, are published.
    saved
        A folder for checkpoints, which holds what earlier attempts left.
    retired
        Names that an earlier run of this command wrote, and that go when the new results arrive.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.results = folder / "results"
        self.saved = folder / "saved"
        self.retired: list[str] = []
        self._adopted: dict[Path, str] = {}
        self._replacement = Replacement(folder)

    def adopt(self, name: str, path: Path) -> None:
        """Publish a file from a finished stage as `name`. It stays saved work until then."""
        if path in self._adopted:
            shutil.copyfile(path, self.results / name)
        else:
            self._adopted[path] = name

    def publish(self, folder: Path, names: Sequence[str], force: bool) -> None:
        """Move those of `names` that were made into `folder`. Its other files are never touched."""
        adopted = {name: path for path, name in self._adopted.items()}
        sources = {name: adopted.get(name, self.results / name) for name in names}
        made = {name: source for name, source in sources.items() if source.exists()}
        for name in made:
            check_is_free(folder / name, force)  # another run may have finished meanwhile
        self._replacement.carry_out(folder, made, [name for name in self.retired if name not in made])

    def tidy(self) -> bool:
        """Put right whatever state the last job left, and return whether its work is kept."""
        if self._replacement.finished:
            # The journal goes last: until then it says that what remains is no longer needed.
            for part in (self.saved, self.results, self._replacement.old):
                shutil.rmtree(part, ignore_errors=True)
        else:
            if self._replacement.begun:
                self._replacement.undo()
            shutil.rmtree(self.results, ignore_errors=True)
            if has_held_lock(self.saved) or holds_saved_work(self.saved):
                return True
            if any(self._replacement.old.glob("*")):
                return True
        shutil.rmtree(self.folder, ignore_errors=True)
        return False


def find_workspace(folder: Path, kind: str, last_name: str) -> Workspace:
    """The workspace of an output: on the same disk, so that publishing is only renaming."""
    nearest = nearest_folder(folder)
    # Folders on the way to the output may have been made since the work began, so look in each.
    places = [
        host / f"{PREFIX}-{kind}-{signature([folder.resolve().relative_to(host).as_posix(), last_name])}"
        for host in (nearest, *nearest.parents)
    ]
    return Workspace(next((place for place in places if place.is_dir() or has_lock_file(place)), places[0]))


def tidy_abandoned(host: Path) -> None:
    """Clear what killed runs left in a folder, but for their saved work."""
    for name in {path.name.removesuffix(path.suffix) for path in host.glob(f"{PREFIX}-*-*")}:
        with suppress(LockedError, OSError), locked(host / name, patience_s=0):
            Workspace(host / name).tidy()


@contextmanager
def writing(
    folder: AnyPath, names: Sequence[str], force: bool, inputs: Inputs = NO_INPUTS, kind: str = "results"
) -> Iterator[Workspace]:
    """Yield a workspace, and on success publish `names` from it into `folder`.

    A bad output is refused at once. On a failure of any type, the error gets a note that says what
    was kept. Jobs of one `kind` with the same output find each other's saved work.
    """
    folder = as_path(folder)
    check_inputs_are_safe(folder, names, inputs)
    workspace = find_workspace(folder, kind, names[-1])
    tidy_abandoned(workspace.folder.parent)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(workspace.folder, PATIENCE_S))
            workspace.tidy()
            workspace.results.mkdir(parents=True, exist_ok=True)
            workspace.saved.mkdir(exist_ok=True)
        except LockedError:
            raise InputError(f"Another run is writing {folder}. Wait, or choose another output.") from None
        except OSError as error:
            raise unwritable(workspace.folder.parent, error) from error
        try:
            for name in names:
                check_is_free(folder / name, force)
            yield workspace
            workspace.publish(folder, names, force)
        except BaseException as error:
            if workspace.tidy():
                error.add_note(
                    "The work so far is kept. Repeat the same command to resume it, "
                    f"or delete {workspace.folder} to discard it."
                )
            raise
        workspace.tidy()


@contextmanager
def staged_folder(
    folder: AnyPath, names: Sequence[str], force: bool, inputs: Inputs = NO_INPUTS
) -> Iterator[Path]:
    """Yield a scratch folder, and on success publish `names` from it."""
    with writing(folder, names, force, inputs) as workspace:
        yield workspace.results


@contextmanager
def staged_file(
    path: AnyPath, suffixes: Sequence[str], force: bool, inputs: Inputs = NO_INPUTS
) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success."""
    path = output_file(path, suffixes)
    with staged_folder(path.parent, [path.name], force, inputs) as scratch:
        yield scratch / path.name
