"""Assembles the commands, and turns their errors into messages and exit statuses."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from imagehash_app.cli import COMMANDS, PROGRAM, output, version_line
from imagehash_app.errors import AppError


def main() -> int:
    """Run the command in ``sys.argv``. Typer exits by itself, unless the command raises."""
    output.keep_file_names_intact()
    try:
        _build(sys.argv[1:2])(prog_name=PROGRAM, windows_expand_args=False)
    except (AppError, OSError) as error:
        output.complain(error)
        return 1
    return 0


def _build(first_word: list[str]) -> typer.Typer:
    """Each command takes time to import and set up, so one that is named is the only one."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    for name in [word for word in first_word if word in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"{__package__}.{name}").run)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        output.print_line(version_line())
        raise typer.Exit


def _program(
    show_version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Search your images by example.

    Without a command, "imagehash-app [FOLDER | IMAGE] [--library FILE]" opens the window.
    A command's options go after its name.
    """
