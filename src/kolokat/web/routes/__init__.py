"""What the pages ask for, a module for each page."""
