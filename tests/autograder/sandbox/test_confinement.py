"""A worker can reach nothing but its own folder. All targets are made by these tests."""

import errno
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile

import pytest

from autograder.sandbox import landlock

pytestmark = pytest.mark.skipif(not landlock.abi(), reason="this system has no Landlock")

PROBES = {
    "read": "open(OUT + '/secret').read()",
    "list": "os.listdir(OUT)",
    "write": "open(OUT + '/secret', 'a')",
    "create": "open(OUT + '/new', 'w')",
    "delete": "os.remove(OUT + '/spare')",
    "truncate": "os.truncate(OUT + '/secret', 6)",
    "truncate on opening": "os.open(OUT + '/empty', os.O_RDONLY | os.O_TRUNC)",
    "hard link": "os.link(OUT + '/secret', 'link')",
    "soft link": "os.symlink(OUT + '/secret', 'soft'); open('soft').read()",
    "child reads": "subprocess.run(['cat', OUT + '/secret'], check=True)",
    "chmod": "os.chmod(p := OUT + '/secret', 0o604); assert os.stat(p).st_mode & 0o777 == 0o604",
    "chmod by link": "os.symlink(OUT + '/secret', 'mode'); os.chmod('mode', 0o604)",
    "chmod by way of ..": "os.chmod('../../../../../' + os.path.relpath(OUT, TMP), 0o755)",
    "times": "os.utime(OUT + '/secret', (1, 1))",
    "reference": "import solutions.distances",
    "exercises": "import notebooks.hw1.exercises",
    "TCP": "socket.create_connection(('127.0.0.1', PORT))",
    "UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', PORT))",
    "Unix socket": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', OUT + '/socket')",
    "signal": "os.kill(OTHER, 0)",
    "limits of another": "resource.prlimit(OTHER, resource.RLIMIT_CORE, (0, 0))",
    "environment of another": "open(f'/proc/{OTHER}/environ').read()",
}
DRIVER = """
import json, subprocess, sys
from autograder.sandbox.job import *
from autograder.sandbox.run import run
sources, out, confined = json.load(sys.stdin)
with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
    files = {"bystander": str(bystander.pid).encode()}
    results = run(list(map(Code, sources)), files, Sandbox(Limits(), [out], confined))
print(json.dumps([result.error or result.stopped for result in results]))
"""
# A warm parent that is told its kernel has only the first version of Landlock.
OLD_KERNEL = "from autograder.sandbox import landlock; landlock.abi = lambda: 1"


def probe(folder, confined=True, prefix=(), old_kernel=False):
    out = folder / "out"
    out.mkdir()
    for name, text in {"secret": "secret", "spare": "", "empty": ""}.items():
        (out / name).write_text(text)
    (folder / "sitecustomize.py").write_text(OLD_KERNEL if old_kernel else "")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
    ):
        port = listener.getsockname()[1]
        datagrams.bind(("127.0.0.1", port))
        local.bind(str(out / "socket"))
        setup = f"import os, resource, socket, subprocess\nOUT, PORT = {str(out)!r}, {port}"
        setup += f"\nTMP = {tempfile.gettempdir()!r}"
        setup += "\nOTHER = int(open('bystander').read())"
        request = json.dumps([[setup, *PROBES.values()], str(out), confined])
        answer = subprocess.check_output(
            [*prefix, sys.executable, "-c", DRIVER],
            input=request.encode(),
            env=os.environ | {"PYTHONPATH": str(folder)} if old_kernel else None,
        )
    setup_error, *errors = json.loads(answer)
    assert setup_error is None
    return {name for name, error in zip(PROBES, errors, strict=True) if error is None}


@pytest.fixture
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("p")  # a socket's path must be short


def test_every_probe_succeeds_without_confinement(folder):
    assert probe(folder, confined=False) == set(PROBES)


def test_every_probe_is_denied(folder):
    assert probe(folder) == set()


def test_every_probe_is_denied_with_the_oldest_landlock(folder):
    assert probe(folder, old_kernel=True) == set()


@pytest.mark.parametrize("user", [0, 1000])
def test_every_probe_is_denied_to_root_and_to_an_ordinary_user(folder, user):
    prefix = ["unshare", f"--map-user={user}", f"--map-group={user}"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system has no user namespaces")
    assert probe(folder, prefix=prefix) == set()


def test_a_kernel_that_claims_more_than_it_has_is_taken_at_what_works(monkeypatch):
    real = landlock.libc

    def without_scopes(function, call, attributes, size, flags):
        if attributes is None:
            return 6
        if attributes[16:] != bytes(8):
            raise OSError(errno.EINVAL, "as on some of RHEL 9's kernels")
        return real(function, call, struct.pack("QQQ", 1, 0, 0), size, flags)

    monkeypatch.setattr(landlock, "libc", without_scopes)
    assert landlock.abi() == 5


def test_the_filter_is_made_by_a_python_that_has_no_memfd_create_as_condas(monkeypatch):
    from autograder.sandbox.syscalls import common_filter

    usual = common_filter(landlock.abi())
    monkeypatch.delattr(os, "memfd_create", raising=False)
    assert common_filter.__wrapped__(landlock.abi()) == usual != b""
