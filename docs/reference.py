"""Prints docs/commands.md from the commands' own help."""

from typer.testing import CliRunner

from lrtag.cli import plot
from lrtag.cli.main import COMMANDS, app

names = [*COMMANDS, "plot", *(f"plot {c.callback.__name__}" for c in plot.app.registered_commands)]
print("# Commands\n\nThis page is each command's `--help`; `make reference` writes it.")
for name in names:
    arguments = [*name.split(), "--help"]
    shown = CliRunner().invoke(app, arguments, prog_name="lrtag", terminal_width=100).output
    print(f"\n## lrtag {name}\n\n```text\n{shown.rstrip()}\n```")
