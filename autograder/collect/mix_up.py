"""Notices that a download is another assignment's, before it replaces anyone's work."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from autograder.engine.repair.read import Unreadable, read_cells
from autograder.lms.vendor import Download
from autograder.lms.zips import is_notebook, unpack
from autograder.store.folder import Course

SAMPLE = 20  # uploads that are opened


def other_assignment(course: Course, name: str, download: Download) -> str | None:
    """The assignment, if not `name`, whose grade ids most of the uploads have."""
    sample = []
    for upload in download.uploads[:SAMPLE]:
        files, _ = unpack(upload.files)
        if ids := _grade_ids(data for path, data in files.items() if is_notebook(path)):
            sample.append(ids)
    own = _ids_of(course, name)
    foreign = [ids for ids in sample if not _mostly_in(ids, own) and not _mostly_in(own, ids)]
    if 2 * len(foreign) <= len(sample):
        return None
    votes: Counter[str] = Counter()
    for other in course.assignments():
        its_ids = _ids_of(course, other)
        votes[other] = sum(_mostly_in(ids, its_ids) for ids in foreign)
    ((likeliest, count),) = votes.most_common(1)
    return likeliest if 2 * count > len(sample) else None


def _mostly_in(some: set[str], others: set[str]) -> bool:
    return 2 * len(some & others) > len(some)


def _ids_of(course: Course, name: str) -> set[str]:
    """A master may still have directives in place of its cells, so the release is read too."""
    folders = [course.path("source", name), course.path("release", name)]
    return _grade_ids(path.read_bytes() for folder in folders for path in folder.glob("*.ipynb"))


def _grade_ids(notebooks: Iterable[bytes]) -> set[str]:
    ids: set[str] = set()
    for content in notebooks:
        with suppress(Unreadable):
            ids.update(cell.grade_id for cell in read_cells(content) if cell.grade_id)
    return ids
