"""The `nbgrader_config.py` that a new course starts with."""

import re

SETTINGS = """\
c = get_config()

c.CourseDirectory.course_id = "mlcourse"  # the name that nbgrader's exchange uses

# The heading of the kit's map and of the site.
# c.Mlcourse.title = "Machine learning"
# c.Mlcourse.order = ["lecture1", "lecture2", "hw1"]  # these come first in both

# The class's time zone, for due dates, the LMS's times and the leaderboard.
# c.Late.timezone = "America/New_York"

# Packages to add to the students' kit, and a link to kit.zip for notebooks on Colab.
# c.Kit.packages = ["pandas>=2"]
# c.Kit.address = "https://example.edu/ml/kit.zip"

# Limits on students' code, and late work. The manual lists every setting.
# c.Limits.exercise_seconds = 10
# c.Limits.memory_mb = 2048
# c.Late.percent_per_day = 10
"""


def filled_in(lines: list[str]) -> str:
    """`SETTINGS` with these lines: each in place of its example, and the rest at the end."""
    text, rest = SETTINGS.splitlines(), list(lines)
    for at, example in enumerate(text):
        setting = re.fullmatch(r"(?:# )?(c\.\S+ = ).*?(  # .*)?", example)
        if not setting:
            continue
        start, comment = setting[1], setting[2] or ""
        if own := [line for line in rest if line.startswith(start)]:
            text[at] = own[0] + comment
            rest.remove(own[0])
        else:  # last year's course went without it
            text[at] = "# " + example.removeprefix("# ")
    if rest:
        text += ["", "# Also carried over from last year.", *rest]
    return "\n".join(text) + "\n"
