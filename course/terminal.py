"""Print a report wherever it is read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

PLAIN_MARKS = str.maketrans({"✓": "[ok]", "✗": "[x]", "○": "[ ]"})


def say(text: str) -> None:
    """On Windows, output that goes to a file or a pipe has a code page that lacks our marks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(PLAIN_MARKS)
    print(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def silence() -> Iterator[None]:
    """Drop all that the block prints."""
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
    ):
        yield
