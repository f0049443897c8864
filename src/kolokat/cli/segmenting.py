"""Units of any length, and text with its units joined."""

import click

COMMANDS: list[click.Command] = []
