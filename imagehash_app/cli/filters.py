"""The options of ``search`` and ``list`` that the table of fields gives."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from imagehash_app.cli.options import with_options
from imagehash_app.cli.wildcards import expand_one
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search import kinds
from imagehash_app.library.search.fields import FIELDS, Field, condition_from


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _option(field: Field) -> Any:
    if field.kind is kinds.FLAG:
        return Annotated[bool | None, typer.Option(flag(field.name), help=f"{field.help}.")]
    value = int if field.kind.metavar == "N" else str
    option = typer.Option(metavar=field.kind.metavar, help=f"{field.help}.")
    return Annotated[list[value] | None, option]  # type: ignore[valid-type]


with_filters = with_options({name: _option(field) for name, field in FIELDS.items()})
with_conditions = with_options({name: _option(f) for name, f in FIELDS.items() if f.select})
"""Without those that only a ranking can apply."""


def keywords_from(options: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The options that were given, as ``Library`` takes them."""
    keywords = {
        name: [_parsed(FIELDS[name], value) for value in ([values] if values is True else values)]
        for name, values in options.items()
        if values
    }
    try:
        condition_from(keywords)
    except InvalidRequest as error:
        problem = re.sub(r"The filter “(\w+)”", lambda match: flag(match[1]), str(error))
        raise typer.BadParameter(problem) from error
    return keywords


def _parsed(field: Field, value: int | str) -> Any:
    if isinstance(value, int):
        return value
    try:
        return field.kind.parse(expand_one(value) if field.kind is kinds.FOLDER else value)
    except ValueError:
        problem = f"“{value}” cannot be used. {field.kind.advice}"
        raise typer.BadParameter(problem, param_hint=flag(field.name)) from None
