"""The command line: a thin layer over the API. Nothing heavy is imported until a command runs."""
