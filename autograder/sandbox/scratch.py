"""The one folder that a submission's code may write in."""

import shutil
import tempfile
from pathlib import Path

from autograder import files


class Scratch:
    """`folder` is where the notebooks run, beside the student's `own` files and the `given` ones. `root` is their home."""

    def __init__(self, workspace: Path, name: str, own: dict[str, bytes], given: dict[str, Path]) -> None:
        self.root = Path(tempfile.mkdtemp(dir=workspace))
        self.folder, self._saved = self.root / name, self.root.with_suffix(".saved")
        self._own, self._given = own, given

    def reset(self) -> None:
        """Put it back as the running notebook found it, so that a second attempt writes nothing twice."""
        shutil.rmtree(self.root, ignore_errors=True)
        if self._saved.exists():
            shutil.copytree(self._saved, self.root, symlinks=True, dirs_exist_ok=True)
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in [*self._own, *self._given]:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in self._own.items():
            (self.folder / name).write_bytes(content)
        for name, path in self._given.items():
            files.make_writable(Path(shutil.copy(path, self.folder / name)))

    def save(self) -> None:
        """Between two notebooks: `reset` now goes back to this."""
        shutil.rmtree(self._saved, ignore_errors=True)
        shutil.copytree(self.root, self._saved, symlinks=True)

    def close(self) -> None:
        """Remove it."""
        for path in (self.root, self._saved):
            shutil.rmtree(path, ignore_errors=True)
