"""What makes a command start sooner. Importing nbgrader would take most of a short one's time."""

import atexit
import gc
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec


def start_quickly() -> None:
    # nbgrader's `__init__` only loads its Jupyter server extensions. Its modules work without it.
    if "nbgrader" not in sys.modules and (spec := find_spec("nbgrader")):
        sys.modules["nbgrader"] = package = module_from_spec(spec)
        vars(package)["__version__"] = import_module("nbgrader._version").__version__
    # Imports make many objects that never die. Don't keep searching them for garbage.
    gc.set_threshold(50_000, 100)
    atexit.register(gc.freeze)
