"""The command line. Its table loads without Typer, so that the window does not wait for it."""

COMMANDS = (
    "index",
    "train",
    "search",
    "list",
    "status",
    "folders",
    "label",
    "collection",
    "people",
    "compare",
    "copies",
    "duplicates",
    "export",
    "backup",
    "restore",
    "benchmark",
)
"""Each names a module of this package, whose ``run`` function is the command."""
PROGRAM = "imagehash-app"


def version_line() -> str:
    from importlib.metadata import version  # It is slow to load.

    return f"{PROGRAM} {version(PROGRAM)}"
