"""The optional parts of mlcourse, and how to install one."""

import shlex
import sys
from importlib import metadata

from packaging.requirements import Requirement


def install_command(extra: str) -> str:
    """It names this Python and the extra's packages, so it needs no clone and no active venv."""
    packages = []
    for line in metadata.requires("mlcourse") or []:
        requirement = Requirement(line)
        marker = requirement.marker
        if marker and marker.evaluate({"extra": extra}) and not marker.evaluate({"extra": ""}):
            requirement.marker = None
            packages.append(str(requirement))
    return shlex.join([sys.executable, "-m", "pip", "install", *packages])
