"""Which paths student code may read: the system, Python and classeval, with the private folders cut out."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from autograder.files import PACKAGE, classeval_folders

_SYSTEM = """
/usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/include /usr/local/bin /usr/local/lib /usr/local/share
/bin /lib /lib64 /etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types /etc/os-release /etc/ssl/certs
/dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/fs/cgroup
"""


def plan(private: Iterable[Path], extra: Iterable[Path]) -> tuple[list[str], list[str]]:
    """The paths that may be read, and the folders that may only be listed."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    packages = {
        Path(path).resolve() for path in [*site.getsitepackages(list(map(str, prefixes))), site.getusersitepackages()]
    }
    secrets = {path.resolve() for path in private}
    hidden = {*secrets, Path.home().resolve(), PACKAGE, *(folder / PACKAGE.name for folder in packages)}
    hidden = {path for path in hidden if path.exists()}
    roots = [
        *map(Path, _SYSTEM.split()),
        *(prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "share", "pyvenv.cfg")),
        Path(sysconfig.get_path("stdlib")),
        *packages,
        *_added_to_path(packages, hidden, secrets),
        *classeval_folders(),
        *extra,
    ]
    readable: list[str] = []
    listable: list[str] = []

    def grant(path: Path) -> None:
        if path in hidden:
            return
        if not any(secret.is_relative_to(path) for secret in hidden):
            readable.append(str(path))
            return
        # Landlock cannot take a right away further down, so grant the siblings one by one.
        if not any(secret.is_relative_to(path) for secret in secrets):
            listable.append(str(path))
        for child in path.iterdir():
            if not child.is_symlink():
                grant(child)

    resolved = {root.resolve() for root in roots if root.exists()}
    for root in sorted(resolved):
        grant(root)
    return sorted(set(readable)), sorted(set(listable))


def _added_to_path(packages: set[Path], hidden: set[Path], secrets: set[Path]) -> list[Path]:
    """Folders from .pth files and PYTHONPATH, unless they hold something private, as our own checkout does."""
    listed = [file.read_text(errors="replace") for folder in packages for file in folder.glob("*.pth")]
    entries = "\n".join(listed).splitlines() + os.environ.get("PYTHONPATH", "").split(os.pathsep)
    folders = [Path(entry).resolve() for entry in entries if entry in sys.path and Path(entry).is_absolute()]
    outside = [one for one in folders if not any(one.is_relative_to(secret) for secret in secrets)]
    return [one for one in outside if not any(secret.is_relative_to(one) for secret in hidden)]
