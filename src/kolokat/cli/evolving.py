"""New measures from labels."""

import click

COMMANDS: list[click.Command] = []
