"""Shut the calling process in, for good and without root. Linux only.

Landlock decides which files it may open. A seccomp filter covers what Landlock leaves open: sockets, other processes,
and the modes and times of files.
"""

import ctypes
import errno
import os
import platform
import resource
import signal
import stat
import struct
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE, _READ, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_LOAD, _AND, _EQUAL, _ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06  # classic BPF
_NOBODY = 65534

# System call numbers, as (x86-64, ARM64); None where an architecture lacks the call.
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_Numbers = tuple[int | None, int | None]
_REFUSED: dict[str, _Numbers] = {
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200), "io_uring_setup": (425, 425),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271), "pidfd_getfd": (438, 438),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "perf_event_open": (298, 241), "bpf": (321, 280),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "semget": (64, 190), "semop": (65, 193),
    "semctl": (66, 191), "semtimedop": (220, 192), "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188),
    "msgctl": (71, 187), "mq_open": (240, 180), "mq_unlink": (241, 181),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219), "unshare": (272, 97), "setns": (308, 268),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "inotify_add_watch": (254, 27), "fanotify_mark": (301, 263), "syslog": (103, 116),
}  # fmt: skip
# These report success and do nothing: shutil.copy needs them to succeed, and no child may leave the process group.
_IGNORED: dict[str, _Numbers] = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setsid": (112, 157), "setpgid": (109, 154),
}  # fmt: skip
_ONLY_ON_ITSELF: dict[str, _Numbers] = {
    "prlimit64": (302, 261), "sched_setaffinity": (203, 122), "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119), "sched_setattr": (314, 274),
}  # fmt: skip
_SIGNALS: dict[str, _Numbers] = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}  # fmt: skip
_NEWEST_KNOWN_CALL = 451


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def adopt_orphans() -> None:
    """Become the parent of any descendant that loses its own, so that it can be waited for."""
    _libc().prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_freed_memory() -> None:
    """Give it back to the kernel, or every fork would copy each page of it before using it again."""
    with suppress(AttributeError):  # only glibc has this
        _libc().malloc_trim(0)


def die_with_parent() -> None:
    """Have the kernel kill this process when its parent ends."""
    _libc().prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def limit(memory_bytes: int, file_bytes: int) -> None:
    """Have the kernel refuse more memory than this beyond what is in use, and larger files."""
    in_use = psutil.Process().memory_info().data
    wanted = {resource.RLIMIT_DATA: in_use + memory_bytes, resource.RLIMIT_FSIZE: file_bytes, resource.RLIMIT_CORE: 0}
    for kind, amount in wanted.items():
        with suppress(ValueError):  # the machine's own limit is already lower
            resource.setrlimit(kind, (amount, amount))


def landlock_version() -> int:
    """The kernel's Landlock ABI, or 0 if it has none."""
    return max(0, int(_libc().syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)))


def confine(scratch: str, *, readable: list[str], listable: list[str], version: int, as_nobody: bool) -> None:
    """Allow writing in `scratch`, reading in `readable`, listing in `listable`, and nothing else.

    `as_nobody` is for root in a throwaway container with no Landlock, where file permissions have to do its work.
    """
    if as_nobody:
        for path in [Path(scratch), *Path(scratch).rglob("*")]:
            os.lchown(path, _NOBODY, _NOBODY)
        os.setgroups([])
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)
        die_with_parent()  # changing user clears it
    _check(_libc().prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    if not as_nobody:
        _restrict_files(scratch, readable, listable, version)
    _check(_libc().capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))  # root keeps none of its powers
    _filter_calls(version)


def _restrict_files(scratch: str, readable: list[str], listable: list[str], version: int) -> None:
    if version < 1:
        raise OSError("this kernel has no Landlock, which needs Linux 5.13 or later with Landlock enabled")
    everything = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    scope = 0b11 if version >= 6 else 0  # signals and abstract sockets stay inside
    ruleset = _check(_libc().syscall(_CREATE_RULESET, struct.pack("QQQ", everything, 0, scope), ctypes.c_size_t(24), 0))
    grants = [(path, _EXECUTE | _READ | _LIST) for path in [*readable, "/proc/self"]]
    grants += [(path, _LIST) for path in listable]
    for path, access in [*grants, (os.devnull, _READ | _WRITE | _TRUNCATE), (scratch, everything)]:
        with suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            allowed = access & everything & (-1 if stat.S_ISDIR(os.fstat(descriptor).st_mode) else ~_LIST)
            _check(_libc().syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0))
            os.close(descriptor)
    _check(_libc().syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _filter_calls(version: int) -> None:
    if platform.machine() not in _ARCHITECTURES:
        raise OSError(f"confinement supports x86-64 and ARM64 processors, not {platform.machine()}")
    column, architecture = _ARCHITECTURES[platform.machine()]
    allow, refuse = _answer(None), _answer(errno.EPERM)

    def on(numbers: _Numbers, *body: bytes) -> list[bytes]:
        number = numbers[column]
        return [] if number is None else [_instruction(_EQUAL, number, 0, len(body)), *body]

    def by_argument(index: int, values: list[int], then: bytes, otherwise: bytes, mask: int = -1) -> list[bytes]:
        tests = [_instruction(_EQUAL, value, len(values) - position, 0) for position, value in enumerate(values)]
        return [_load(16 + 8 * index), _instruction(_AND, mask), *tests, otherwise, then]

    me = [0, os.getpid(), -os.getpid()]
    program = [_load(4), _instruction(_EQUAL, architecture, 1, 0), refuse, _load(0)]
    program += [_instruction(_ABOVE, _NEWEST_KNOWN_CALL, 0, 1), _answer(errno.ENOSYS)]
    for numbers in _REFUSED.values():
        program += on(numbers, refuse)
    for numbers in _IGNORED.values():
        program += on(numbers, _answer(0))
    for numbers in _ONLY_ON_ITSELF.values():
        program += on(numbers, *by_argument(0, me, allow, refuse))
    program += on((53, 199), *by_argument(1, [1], allow, refuse, mask=0xF))  # socketpair: streams, which asyncio needs
    if version < 6:  # older Landlock does not hold signals in
        for numbers in _SIGNALS.values():
            program += on(numbers, *by_argument(0, me, allow, refuse))
        program += on((424, 424), refuse)  # pidfd_send_signal; without it a pidfd can only wait, which asyncio needs
        program += on((72, 25), *by_argument(1, [8, 15], refuse, allow))  # fcntl: F_SETOWN and F_SETOWN_EX
        program += on((16, 29), *by_argument(1, [0x8901, 0x8902], refuse, allow))  # ioctl: the same, for sockets
    if version < 3:  # nor truncation, by path or by opening for reading with O_TRUNC
        program += on((76, 45), refuse) + on((437, 437), _answer(errno.ENOSYS))  # truncate, openat2
        for numbers, flags in [((2, None), 1), ((257, 56), 2)]:  # open, openat
            program += on(
                numbers, *by_argument(flags, [os.O_TRUNC, os.O_TRUNC | 3], refuse, allow, mask=os.O_TRUNC | 3)
            )
    code = ctypes.create_string_buffer(b"".join([*program, allow]))
    _check(_libc().prctl(_PR_SET_SECCOMP, 2, struct.pack("HP", len(program) + 1, ctypes.addressof(code)), 0, 0))


def _instruction(operation: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, if_true, if_false, value & 0xFFFFFFFF)


def _load(offset: int) -> bytes:
    return _instruction(_LOAD, offset)


def _answer(error: int | None) -> bytes:
    return _instruction(_RETURN, 0x7FFF0000 if error is None else 0x00050000 | error)


def _check(result: int) -> int:
    if result < 0:
        raise OSError(f"the kernel refused to confine a process ({os.strerror(ctypes.get_errno())})")
    return result
