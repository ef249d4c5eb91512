"""What the site is made from: the released notebooks. The masters only say what to keep out."""

from collections.abc import Mapping

from autograder.engine.assignment import Master
from autograder.errors import UserError
from autograder.site.running import Released, names_defined
from autograder.store.contents import contents_of, reading_order
from autograder.store.files import read_files
from autograder.store.folder import Course
from autograder.store.released import released_cells
from course.matching.cells import Role


def released_notebooks(
    course: Course, masters: Mapping[str, Mapping[str, Master]]
) -> list[Released]:
    notebooks = []
    for assignment in course.assignments("release"):
        own = read_files(course, "release", assignment)
        files = {f"{assignment}/{name}": content for name, content in own.items()}
        for name, content in own.items():
            if name.endswith(".ipynb") and "/" not in name:
                path = f"{assignment}/{name}"
                master = masters.get(assignment, {}).get(name.removesuffix(".ipynb"))
                cells = released_cells(path, content)
                notebooks.append(Released(path, cells, files, _asked(master)))
    if not notebooks:
        raise UserError("There is nothing to publish. Run `mlcourse release` first.")
    order = contents_of(course).order
    return sorted(notebooks, key=lambda notebook: reading_order(notebook.path, order))


def _asked(master: Master | None) -> frozenset[str]:
    answers = [cell for cell in master.cells if cell.role is Role.ANSWER] if master else []
    code = [cell.solved.source for cell in answers if cell.solved.kind == "code"]
    return frozenset(name for source in code for name in names_defined(source))
