"""Occurrences in context."""

import click

COMMANDS: list[click.Command] = []
