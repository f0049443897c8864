"""The workbench: a local web application over the API."""
