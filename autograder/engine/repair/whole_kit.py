"""Some students hand in a zip of their whole kit. Most of that is not their work."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.sandbox.replies import MALFORMED
from course.updating.record import RECORD, Record


def rest_of_kit(files: Mapping[str, bytes], notebooks: Collection[str]) -> set[str]:
    """The paths of what a kit gave and is unchanged, and of its notebooks other than these.

    The kit's own record says what it gave. A false one can only hide the student's own work.
    """
    record_path = next((path for path in files if f"/{path}".endswith(f"/{RECORD}")), None)
    if record_path is None:
        return set()
    root, rest = record_path.removesuffix(RECORD), {record_path}
    with suppress(*MALFORMED):
        record = Record.read(files[record_path])
        for path, content in files.items():
            in_kit = path.removeprefix(root)
            is_another = in_kit in record.cells and PurePosixPath(path).stem not in notebooks
            if is_another or record.gave(in_kit, content):
                rest.add(path)
    return rest
