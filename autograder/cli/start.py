"""What makes a command start sooner. Importing nbgrader would take most of a short one's time."""

import atexit
import gc
import sys
from importlib.util import find_spec, module_from_spec


def start_quickly() -> None:
    # jsonschema would spend 0.8 s compiling this optional grammar, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # nbgrader's `__init__` only loads its Jupyter server extensions. Its modules work without it.
    if spec := find_spec("nbgrader"):
        sys.modules.setdefault("nbgrader", module_from_spec(spec))
    # Imports make many objects that never die. Don't keep searching them for garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
