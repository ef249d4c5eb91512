"""`mlcourse publish`: run what has changed, lay it all out, scan it, and only then write it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from filelock import FileLock, Timeout

from autograder.engine.assignment import Master
from autograder.errors import UserError
from autograder.site.blocks import read_page
from autograder.site.book import book
from autograder.site.running import run_changed
from autograder.site.slides import deck
from autograder.site.sources import released_notebooks
from autograder.store.contents import Mlcourse
from autograder.store.folder import Course
from autograder.store.leaks import find_leaks, private_files, secrets_of
from autograder.store.masters import finished_masters
from autograder.store.released import unzipped_kit
from course.disk import read_folder, replace_folder

KIT = "kit.zip"
OURS = ".published"  # lists what we wrote in site/. Anything else there is the instructor's.
Masters = Mapping[str, Mapping[str, Master]]


@dataclass(frozen=True)
class Published:
    folder: Path
    pages: int
    ran: list[str]  # the notebooks that had changed
    megabytes: float


def publish(course: Course, progress: Callable[[int, int], None] = lambda *_: None) -> Published:
    try:  # not the course's lock, which would hold up grading for minutes
        lock = FileLock(course.private / "site.lock").acquire(blocking=False)
    except Timeout:
        raise UserError("Another `mlcourse publish` is running. Try again when it ends.") from None
    with lock:
        title, folder = course.settings(Mlcourse).title, course.root / "site"
        _require_ours(folder)
        masters = finished_masters(course, course.assignments())
        notebooks = released_notebooks(course, masters)
        site = {notebook.path: notebook.files[notebook.path] for notebook in notebooks}
        kit = unzipped_kit(course.root / KIT)
        if (course.root / KIT).exists():
            if not kit:
                raise UserError(f"{KIT} is damaged. Run `mlcourse release` to make it again.")
            site[KIT] = (course.root / KIT).read_bytes()
            _require_nothing_withdrawn(course, kit)

        runs = course.private / "site"
        ran = run_changed(notebooks, runs, progress)
        paths = [notebook.path for notebook in notebooks]
        pages = [read_page(notebook, runs, paths) for notebook in notebooks]
        for page in pages:
            site |= page.files
            site[f"{page.notebook.page}.slides.html"] = deck(title, page)
        site |= book(title, pages, has_kit=KIT in site)
        site[".nojekyll"] = b""  # or GitHub Pages drops the folders that start with _

        _scan(course, site, kit, masters)
        _write(folder, site)
    size = sum(map(len, site.values())) / 1e6
    return Published(folder, len(pages), [notebook.path for notebook in ran], size)


def _require_ours(folder: Path) -> None:
    if not (folder / OURS).exists() and any(folder.glob("[!.]*")):
        raise UserError(f"{folder} has files that mlcourse did not write. Move it, and try again.")


def _require_nothing_withdrawn(course: Course, kit: Mapping[str, bytes]) -> None:
    """A notebook that was deleted from release/ stays in kit.zip until the next release."""
    for path in kit:
        assignment, _, name = path.partition("/")
        is_notebook = name.endswith(".ipynb") and "/" not in name
        if is_notebook and not (course.path("release", assignment) / name).exists():
            raise UserError(
                f"{KIT} still holds {path}, which is no longer in release/. To mend the kit, "
                f"run `mlcourse release --withdraw {assignment}`, or release it again."
            )


def _write(folder: Path, site: Mapping[str, bytes]) -> None:
    """Git does not know a repository whose empty folders have gone, so those are made again."""
    git_folders = [path for path in folder.glob(".git/**/*") if path.is_dir()]
    listing = {OURS: "\n".join(sorted(site)).encode()}
    replace_folder(folder, {**_added_by_hand(folder), **site, **listing})
    for path in git_folders:
        path.mkdir(parents=True, exist_ok=True)


def _added_by_hand(folder: Path) -> dict[str, bytes]:
    """Such as a syllabus, a CNAME file or a Git repository."""
    present = read_folder(folder)
    ours = set(present.pop(OURS, b"").decode().splitlines())
    return {name: content for name, content in present.items() if name not in ours}


def _scan(
    course: Course, site: Mapping[str, bytes], kit: Mapping[str, bytes], masters: Masters
) -> None:
    """Every file as it is, and also as it is read: unzipped, or without its tags."""
    readable = {name: content for name, content in site.items() if not name.endswith(".webp")}
    for name, content in site.items():
        if name.endswith(".html"):
            soup = BeautifulSoup(content, "html.parser")
            for number, code in enumerate(soup.select("pre"), 1):
                readable[f"{name}, block {number},"] = code.extract().get_text().encode()
            readable[f"the text of {name}"] = soup.get_text().encode()
    readable |= {f"{KIT}: {name}": content for name, content in kit.items()}
    secrets = [secret for name, its in masters.items() for secret in secrets_of(name, its)]
    if leaks := find_leaks(readable, secrets, private_files(course)):
        raise UserError(
            "\n  ".join(["The site is as it was, because of what it would show:", *leaks])
            + "\nRemove it, or tag the answer's cell `not-secret` if anyone may see it."
        )
