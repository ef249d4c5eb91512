"""How `mlcourse --help` lists the commands: by the job at hand, in the order of a term."""

from typing import Any

from typer.core import TyperGroup

PANELS = {
    "Set up": ["demo", "init", "roster", "update-exercises"],
    "Give out": ["release", "publish", "due", "extend"],
    "Take in": ["collect", "tokens", "serve", "gradescope"],
    "Grade": ["grade", "mark", "accept", "late", "similar"],
    "Give back": ["feedback", "export", "report"],
    "Run a competition": ["leaderboard", "score"],
}


class ByJob(TyperGroup):
    """Typer alone would list them module by module."""

    def __init__(self, *, commands: dict[str, Any], **settings: Any) -> None:
        in_order = {}
        for panel, names in PANELS.items():
            for name in names:
                in_order[name] = commands[name]
                in_order[name].rich_help_panel = panel
        super().__init__(commands=in_order | commands, **settings)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_type_of_flags(self, ctx)
        return super().parse_args(ctx, args)


def _hide_type_of_flags(command: Any, ctx: Any) -> None:
    """Typer would show `<bool>` beside each, as if it took a value."""
    for parameter in command.get_params(ctx):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_type_of_flags(subcommand, ctx)
