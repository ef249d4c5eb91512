"""Ordinary cells behave in the sandbox as in a real ipykernel, or fail for a reason that sends
the work to review. Each topic is one notebook, run on both sides."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from autograder.sandbox.job import Code, Limits, Sandbox
from autograder.sandbox.run import run
from autograder.sandbox.shell import _Transformer
from course.disk import write_files

FILES = {
    "n.txt": b"1 2 3\n",
    "helper.py": b"VALUE = 7\ndef twice(x): return 2 * x\n",
    "script.py": b"import sys\nfrom_script = 3\nprint(__name__, sys.argv[1:])\n",
    "course.py": b"MINE = 'their own'\n",
    "colorsys.py": b"raise SystemError('the standard library comes first')\n",
    "package/__init__.py": b"from .inner import DEEP\n",
    "package/inner.py": b"DEEP = 5\n",
}
ALIKE = {
    "history": [
        "x = 20",
        "x + 1",
        "_ * 2",
        "_, __, Out[2], _3, _i, _ii, _i1",
        "In[-2], In[1], len(In), get_ipython().execution_count",
        "x;",
        "exec(In[1]); sorted(Out)",
        "%history -n 1-2",
        "%rerun 2",
        "1 / 0",
        "import sys; sys.last_type",
        "def f(a):\n    return a + 1\nimport inspect; inspect.getsource(f)",
        "__name__, f.__module__, __doc__ is None",
        "import pickle; pickle.loads(pickle.dumps(f))(1)",
        "type(get_ipython()).__name__, 'IPKernelApp' in get_ipython().config",
        "from __future__ import annotations",
        "def g(a: Undefined): pass\ng.__annotations__",
        "def broken(:",
        "  indented = 1\n  indented",
        ">>> prompted = 2\n>>> prompted",
    ],
    "magics": [
        "%store x",
        "%store -d x\ndel x",
        "draft = [1]\n%store draft\ndel draft\n%store -r draft\ndraft",
        "%less n.txt",
        "%pycat helper.py",
        "len?",
        "%run script.py a b\nfrom_script",
        "%%writefile made.py\nMADE = 1",
        "import made; made.MADE",
        "%%capture kept\nprint('a')\n!echo b\ndisplay(3)",
        "kept.stdout.split(), len(kept.outputs)",
        "%%capture\n%time timed = 5",
        "%%capture\nresult = %timeit -o -n1 -r1 timed",
        "timed, result.loops",
        "%env COLOUR=red\nimport os; os.environ['COLOUR']",
        "%precision 2\n1 / 3",
        "%precision %r\n%load_ext autoreload\n%autoreload 2",
        "%who_ls list",
        "%xdel draft\n'draft' in dir()",
        "%autosave 0",
        "%%bash\necho out; echo err >&2",
        "%%html\n<b>bold</b>",
        "%%latex\n$x$",
        "%pwd;\n%cd -q package\n%ls *.py\n%cd -q ..",
        "%no_such_magic",
        "%reset -f\n'timed' in dir()",
    ],
    "files and folders": [
        "import os, shutil, stat, tempfile\nfrom pathlib import Path\nopen('n.txt').read()",
        "open('../ps/n.txt').read(), Path.cwd().name",
        "Path('log.txt').touch(); Path('log.txt').read_text()",
        "os.utime('log.txt', (10, 20)); os.stat('log.txt').st_mtime",
        "Path('log.txt').touch(); os.stat('log.txt').st_mtime > 20",
        "os.chmod('log.txt', 0o640); stat.filemode(os.stat('log.txt').st_mode)",
        "with open('log.txt') as file: os.fchmod(file.fileno(), 0o600)\nos.stat('log.txt').st_mode",
        "os.utime('n.txt', (5, 5)); os.stat(shutil.copy2('n.txt', 'copy.txt')).st_mtime",
        "shutil.copytree('package', 'tree'); os.path.exists('tree/inner.py')",
        "os.mkdir('out'); shutil.move('copy.txt', 'out'); os.listdir('out')",
        "os.symlink('n.txt', 'soft'); os.link('n.txt', 'hard'); open('soft').read()",
        "os.chmod('absent', 0o600)",
        "with tempfile.TemporaryDirectory() as d: Path(d, 'a').write_text('é')",
        "shutil.unpack_archive(shutil.make_archive('a', 'gztar', 'tree'), 'b'); os.listdir('out')",
        "shutil.rmtree('tree'); os.path.exists('tree')",
        "import sqlite3; sqlite3.connect('a.db').execute('create table t(a)').fetchall()",
        "import numpy as np; m = np.memmap('m', float, 'w+', shape=3); m[0] = 1; m.sum()",
        "big = np.zeros((20000, 20000)); big[::500, 7] = 1; big.shape",
        "open('../beside.txt', 'w').write('x')",
    ],
    "local modules": [
        "import helper, importlib; importlib.reload(helper).twice(helper.VALUE)",
        "import package; package.DEEP",
        "import course; course.MINE",
        "import colorsys; colorsys.rgb_to_hsv(0, 0, 0)",
        "import sys; sys.path.insert(0, 'package'); import inner; inner.DEEP",
    ],
    "subprocesses": [
        "import subprocess, sys\n!echo hello {1 + 1}",
        "lines = !cat n.txt\nlines",
        "!exit 3",
        "_exit_code",
        "!printf '#!/bin/sh\\necho ran' > run.sh; chmod +x run.sh; ./run.sh",
        "!touch -d 2020-01-01 old; cp -p old older; date -r older +%Y",
        "subprocess.run([sys.executable, 'script.py'], capture_output=True, text=True).stdout",
        "subprocess.run(['false'], check=True)",
        "subprocess.run(['sort'], input=b'b\\na', capture_output=True, timeout=9).stdout",
    ],
    "threads": [
        "import asyncio, threading\nfrom concurrent.futures import ThreadPoolExecutor",
        "with ThreadPoolExecutor(3) as pool: print(list(pool.map(abs, [-1, -2])))",
        "t = threading.Thread(target=print, args=['in a thread']); t.start(); t.join()",
        "async def later(): await asyncio.sleep(0); return 4\nawait later()",
        "await asyncio.gather(later(), later())",
        "await asyncio.to_thread(abs, -3)",
    ],
    "displays": [
        "from IPython.display import *\ndisplay(Markdown('*a*'), HTML('<i>b</i>'), Math('x^2'))",
        "SVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')",
        "print('gone'); clear_output(); print('kept')",
        "print('gone'); clear_output(wait=True); print('kept'); clear_output(wait=True)",
        "handle = display('first', display_id=True); handle.update('second')",
        "class Rich:\n    def __repr__(self): return 'rich'\n    _repr_html_ = __repr__\nRich()",
        "class Drawn:\n    def _ipython_display_(self): print('drawn')\nDrawn()",
        "{'b': set(range(3)), 'a': list(range(40))}",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.figure(figsize=(1, 1)).gca();",
        "%config InlineBackend.figure_format = 'svg'\nplt.figure(figsize=(1, 1)).gca(); plt.show()",
        "plt.get_fignums()",
        "import ipywidgets; slider = ipywidgets.IntSlider(3); slider.value",
    ],
    "warnings and streams": [
        "import contextlib, io, logging, sys, warnings\nwarnings.warn('careful')",
        "warnings.warn('old', DeprecationWarning)",
        "with warnings.catch_warnings(record=True) as seen: np.log(0)\nlen(seen)",
        "logging.warning('logged')",
        "with contextlib.redirect_stdout(io.StringIO()) as out: print(1)\nout.getvalue()",
        "sys.stdout.write(b'bytes')",
        "sys.stdout.isatty(), sys.stdout.encoding, sys.flags.optimize",
        "input('name?')",
        "import getpass; getpass.getpass()",
        "raise SystemExit(2)",
    ],
}
# These need what the sandbox withholds, or what some systems' sandboxes do.
ALIKE_OR_REVIEWED = [
    "import socket; socket.socket().close()",
    "len(os.listdir('/')) > 0",
    "os.replace('hard', 'out/hard')",
    "os.truncate('log.txt', 0)",
    "os.chown('log.txt', os.getuid(), -1)",
    "os.environ['SET_FOR_THIS_TEST']",
    "asyncio.get_running_loop().is_running()",
    "import multiprocessing as mp\nwith mp.get_context('fork').Pool(1) as p: p.map(abs, [1])",
    "p = subprocess.Popen(['sleep', '9'], start_new_session=True); os.killpg(p.pid, 15); p.wait()",
]
CELLS = [*(cell for topic in ALIKE.values() for cell in topic), *ALIKE_OR_REVIEWED]
CELLS.insert(CELLS.index("%reset -f\n'timed' in dir()") + 1, "import os")


def seen(outputs, error):
    """What a test or a marker could tell apart."""
    printed = "".join(o["text"] for o in outputs if o.get("name") == "stdout")
    shown = [
        (o["output_type"], sorted(o["data"]), o["data"].get("text/plain"))
        for o in outputs
        if "data" in o and not set(o["data"]) & {"application/javascript"} and o["data"]
    ]
    complained = any(o.get("name") == "stderr" for o in outputs)
    return re.sub(r"\x1b\[[\d;]*m", "", printed).split(), shown, error or complained


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel") / "ps"
    write_files(folder, FILES)
    notebook, errors = new_notebook(cells=list(map(new_code_cell, CELLS))), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SET_FOR_THIS_TEST", "1")
        patch.setenv("IPYTHONDIR", str(folder.parent / "ipython"))
        NotebookClient(
            notebook,
            allow_errors=True,
            resources={"metadata": {"path": folder}},
            on_cell_executed=lambda execute_reply, **_: errors.append(execute_reply["content"]),
        ).execute()
    theirs = [
        seen(cell.outputs, reply.get("ename"))
        for cell, reply in zip(notebook.cells, errors, strict=True)
    ]
    # A new thread has a new warm parent, as fresh as the kernel. One that earlier tests used may
    # have imported `course.plots`, with its style.
    sandbox = Sandbox(Limits(), [], place="autograded/s/ps")
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(run, list(map(Code, CELLS)), FILES, sandbox).result()
    ours = [seen(r.outputs, r.error and r.error.partition(":")[0]) for r in results]
    return dict(zip(CELLS, zip(theirs, ours, results, strict=True), strict=True))


@pytest.mark.parametrize("topic", ALIKE)
def test_cells_behave_alike(both, topic):
    assert {c: both[c][1] for c in ALIKE[topic]} == {c: both[c][0] for c in ALIKE[topic]}


@pytest.mark.parametrize("cell", ALIKE_OR_REVIEWED)
def test_what_differs_is_not_put_down_to_the_student(both, cell):
    theirs, ours, result = both[cell]
    assert not theirs[2], "the cell must work in a kernel"
    assert ours == theirs or not result.failures[0].origin.ordinary


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"%!?,;/=\\\n \t\f\r()#'", "a", "ls", "\n  ", "if a:"]), max_size=9)
)
def test_the_short_cut_for_plain_python_misses_no_magic(pieces):
    def transformed(manager):
        try:
            return manager.transform_cell("".join(pieces))
        except Exception as error:
            return type(error)

    assume(isinstance(expected := transformed(TransformerManager()), str))
    assert transformed(_Transformer()) == expected
