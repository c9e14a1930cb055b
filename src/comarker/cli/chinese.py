"""The help and Typer's own complaints, for a Chinese reader.

Help is written as Typer expects it, in docstrings and `help=`, and each paragraph is looked up in the catalogue.
"""

from functools import partial
from typing import Any

import typer

from comarker.errors import ComarkerError
from comarker.wording import Message, catalogue, either, translated

UsageError: Any = typer.BadParameter.__base__  # Typer does not export it

_HEADINGS = {
    "ARGUMENTS_PANEL_TITLE": Message("Command arguments"),
    "OPTIONS_PANEL_TITLE": Message("Command options"),
    "COMMANDS_PANEL_TITLE": Message("Commands"),
    "DEFAULT_STRING": Message("[default: {value}]", value="{}"),
    "REQUIRED_LONG_STRING": Message("[required]"),
}


def _looked_up(text: str | None) -> str | None:
    return text and "\n\n".join(catalogue("zh").get(part, part) for part in text.split("\n\n"))


def _write_usage(command: Any, context: Any, formatter: Any) -> None:
    from typer import rich_utils  # slow to import, and only needed to show help

    for name, words in _HEADINGS.items():
        setattr(rich_utils, name, translated(words, "zh"))
    command.get_help_option(context).help = translated(Message("Show this message and exit."), "zh")
    pieces = " ".join(command.collect_usage_pieces(context))
    formatter.write_usage(context.command_path, pieces, translated(Message("Usage: "), "zh"))


def translate_help(command: Any) -> None:
    command.help, command.format_usage = _looked_up(command.help), partial(_write_usage, command)
    for parameter in command.params:
        parameter.help = _looked_up(parameter.help)
        parameter.rich_help_panel = _looked_up(parameter.rich_help_panel)
    for inner in getattr(command, "commands", {}).values():
        translate_help(inner)


def misuse(error: Any) -> ComarkerError:
    """Typer words these in English only. Their classes are private, so they are told apart by name."""
    name = getattr(error, "option_name", "")
    if parameter := getattr(error, "param", None):
        name = (
            parameter.opts[0]
            if parameter.param_type_name == "option"
            else parameter.metavar or parameter.name.upper()
        )
    cause = {
        "MissingParameter": Message("{name} must be given.", name=name),
        "BadParameter": Message("The value of {name} is not valid.", name=name),
        "BadOptionUsage": Message("{name} has too few or too many values.", name=name),
        "NoSuchOption": Message("There is no option {name}.", name=name),
    }.get(type(error).__name__, Message("The command is unknown, or has an argument too many."))
    if alike := getattr(error, "possibilities", None):
        return ComarkerError(cause, Message("Did you mean {options}?", options=either(alike)))
    return ComarkerError(
        cause, Message("See `{command} --help`.", command=error.ctx.command_path if error.ctx else "comarker")
    )
