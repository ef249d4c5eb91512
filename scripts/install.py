"""The Makefile's installer: `.venv/bin/python scripts/install.py [EXTRA]`, in a clone.

It installs the tested versions with uv, which takes seconds where pip takes a minute. uv reads
none of pip's settings, so they are passed on to it. Where that can't be done, pip does the work.
Nothing is installed yet when this runs, so it uses only the standard library.
"""

import ast
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

# This holds uv and its downloads while they are needed. On the same disk as the packages, uv can
# link them into place and need not copy them.
SCRATCH = Path(sys.prefix, "installing")
PIP = [sys.executable, "-m", "pip"]
PINS = "constraints.txt"
PIP_INSTALL = [*PIP, "install", "--quiet", "--constraint", PINS]
UV_NAMES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "constraint": "UV_CONSTRAINT",
    "cert": "SSL_CERT_FILE",
    "timeout": "UV_HTTP_TIMEOUT",
    "default-timeout": "UV_HTTP_TIMEOUT",
}
# These settings of pip's change neither what is installed nor where it comes from.
HARMLESS = """
    break-system-packages cache-dir disable-pip-version-check no-cache-dir no-color no-input
    progress-bar quiet require-virtualenv retries root-user-action verbose
""".split()  # noqa: SIM905
# A confined worker can't save bytecode, so it would compile what it imports again for each student.
# These are what students' code and the web pages import. The rest is compiled at its first import.
COMPILED = """
    IPython PIL ipywidgets joblib llvmlite matplotlib mpl_toolkits mpmath narwhals numba numpy
    pandas scipy sklearn statsmodels sympy anyio fastapi starlette uvicorn
""".split()  # noqa: SIM905
UNUSED_PARTS = "/(tests|benchmarks|cuda|f2py|physics)/"


def install(extra: str | None) -> None:
    project = ["--editable", f".[{extra}]" if extra else "."]
    print("Installing into .venv. The first time, this downloads a few hundred MB.", flush=True)
    interrupted = SCRATCH.exists()  # so any package may be only half there
    SCRATCH.mkdir(exist_ok=True)
    if not install_with_uv(project, reinstall=interrupted):
        print("Installing with pip, which takes a minute or two.", flush=True)
        options = ["--force-reinstall"] if interrupted else []
        if not succeeds(*PIP_INSTALL, *options, *project):
            sys.exit(
                "The install failed, for the reason above. Run `make` again once it is mended."
            )
    shutil.rmtree(SCRATCH)
    compile_bytecode()


def install_with_uv(project: list[str], reinstall: bool) -> bool:
    variables = uv_variables(pip_settings())
    if variables is None:
        return False
    folder = SCRATCH / "uv"
    shutil.rmtree(folder, ignore_errors=True)
    if not succeeds(*PIP_INSTALL, "--no-cache-dir", "--target", folder, "uv"):
        return False
    options = ["--quiet", "--python", sys.executable, "--cache-dir", str(SCRATCH / "cache")]
    if reinstall:
        options.append("--reinstall")
    return succeeds(folder / "bin/uv", "pip", "install", *options, *project, variables=variables)


def pip_settings() -> dict[str, str]:
    """What `pip install` would take from its files and from the environment."""
    aloud = os.environ | {"PIP_QUIET": "0"}  # or a quiet pip would list nothing
    listing = subprocess.check_output([*PIP, "config", "list"], env=aloud, text=True)
    settings = {}
    for section in ("global.", "install.", ":env:."):  # a later one overrides an earlier one
        for line in listing.splitlines():
            if line.startswith(section):
                name, _, quoted = line.removeprefix(section).partition("=")
                if value := ast.literal_eval(quoted):
                    settings[name] = value
    return settings


def uv_variables(settings: Mapping[str, str]) -> dict[str, str] | None:
    """The environment in which uv obeys these settings of pip's, or None if there is none."""
    variables = {"UV_INDEX_STRATEGY": "unsafe-best-match"}  # as pip does, look in every index
    for name, value in settings.items():
        if name in UV_NAMES:
            if name == "find-links":
                value = ",".join(value.split())
            elif name != "cert":  # which is one path, perhaps with spaces in it
                value = " ".join(value.split())
            variables[UV_NAMES[name]] = value
        elif name not in HARMLESS:
            return None
    variables["UV_CONSTRAINT"] = f"{PINS} {variables.get('UV_CONSTRAINT', '')}".strip()
    return variables


def compile_bytecode() -> None:
    packages = Path(sysconfig.get_path("purelib"))
    libraries = [name for name in COMPILED if (packages / name).exists()]
    # A file that can't be compiled is no reason to stop: some libraries ship templates.
    compileall = [sys.executable, "-W", "ignore", "-m", "compileall", "-qq", "-j", "0"]
    subprocess.run([*compileall, "-x", UNUSED_PARTS, *libraries], cwd=packages)
    subprocess.run([*compileall, "course", "solutions", "autograder"])


def succeeds(*words: str | Path, variables: Mapping[str, str] | None = None) -> bool:
    return subprocess.run(words, env={**os.environ, **(variables or {})}).returncode == 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback
    install(sys.argv[1] if len(sys.argv) > 1 else None)
