"""A seccomp filter for what Landlock leaves open: the network, other processes, file modes."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
from functools import cache

import pyseccomp as seccomp
from pyseccomp import MASKED_EQ, NE, Arg

from autograder.sandbox.landlock import TRUNCATE_SINCE
from autograder.sandbox.libc import libc

REFUSED = """
    socket connect bind io_uring_setup ptrace process_vm_readv process_vm_writev pidfd_getfd
    mount umount2 unshare setns pivot_root chroot bpf perf_event_open userfaultfd
    keyctl add_key request_key inotify_add_watch fanotify_init memfd_create
    shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink
    setpriority ioprio_set migrate_pages move_pages
    chown fchown lchown fchownat utime utimes futimesat
""".split()  # noqa: SIM905
# As on a file system without them, which libraries are ready for.
UNSUPPORTED = """
    fallocate setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
""".split()  # noqa: SIM905
# Landlock does not guard a file's mode and times, so `attributes.py` makes these calls instead.
SUPERVISED = ("chmod", "fchmod", "fchmodat", "utimensat")
# The only calls that succeed and do nothing. With no way to leave its process group, every child
# ends with the worker. Code that then signals the group it meant to make gets an error.
IGNORED = ("setsid", "setpgid")
ONLY_ON_ITSELF = """
    prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr
""".split()  # noqa: SIM905
# Newer calls, which libc has older ways to make.
UNKNOWN: list[str | int] = ["openat2", *range(447, 512)]
OWNER_IOCTLS = (0x8901, 0x8902)  # FIOSETOWN and SIOCSPGRP, which aim SIGIO
FLAG_IOCTLS = (0x40086602, 0x401C5820)  # FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR
SET_MODE_FILTER, NEW_LISTENER = 1, 8
DENY = seccomp.ERRNO(errno.EPERM)


@cache
def number(name: str) -> int:
    return seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)


@cache
def common_filter(landlock_version: int) -> bytes:
    """The compiled program. Compiling takes longer than a light notebook, so it is done once."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in REFUSED:
        rules.add_rule(DENY, name)
    for name in UNSUPPORTED:
        rules.add_rule(seccomp.ERRNO(errno.EOPNOTSUPP), name)
    for name in SUPERVISED:
        try:
            rules.add_rule(seccomp.NOTIFY, name)
        except OSError:  # libseccomp before 2.5
            rules.add_rule(DENY, name)
    for name in IGNORED:
        rules.add_rule(seccomp.ERRNO(0), name)
    for call in UNKNOWN:
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
    for name in ONLY_ON_ITSELF:
        rules.add_rule(DENY, name, Arg(0, NE, 0))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # these can send to any address
        rules.add_rule(DENY, "socketpair", Arg(1, MASKED_EQ, 0xF, kind))
    for request in (*OWNER_IOCTLS, *FLAG_IOCTLS):
        rules.add_rule(DENY, "ioctl", Arg(1, MASKED_EQ, 0xFFFFFFFF, request))
    # A listener of the code's own could let the supervised calls through.
    rules.add_rule(DENY, "seccomp", Arg(1, MASKED_EQ, NEW_LISTENER, NEW_LISTENER))
    if landlock_version < TRUNCATE_SINCE:
        _refuse_truncating(rules)
    # conda's Python is built for old systems, and has no `os.memfd_create`.
    in_memory = libc("syscall", number("memfd_create"), b"filter", 0)
    with os.fdopen(in_memory, "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load(program: bytes) -> int | None:
    """Returns the descriptor for supervised calls. Where there can be none, those calls fail."""
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    try:
        return libc("syscall", number("seccomp"), SET_MODE_FILTER, NEW_LISTENER, header)
    except OSError:  # a process has one listener at most, and some containers have taken it
        libc("syscall", number("seccomp"), SET_MODE_FILTER, 0, header)
        return None


def refuse_signals_to_others() -> None:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
        rules.add_rule(DENY, name, Arg(0, NE, os.getpid()))
    rules.add_rule(DENY, "pidfd_send_signal")
    for command in (fcntl.F_SETOWN, 15):  # 15 is F_SETOWN_EX
        rules.add_rule(DENY, "fcntl", Arg(1, MASKED_EQ, 0xFFFFFFFF, command))
    rules.load()


def _refuse_truncating(rules: seccomp.SyscallFilter) -> None:
    """Without Landlock's right for it, O_TRUNC needs no right to write."""
    rules.add_rule(DENY, "truncate")
    for mode in (os.O_RDONLY, os.O_ACCMODE):
        mask, flags = os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC
        rules.add_rule(DENY, "open", Arg(1, MASKED_EQ, mask, flags))
        rules.add_rule(DENY, "openat", Arg(2, MASKED_EQ, mask, flags))
