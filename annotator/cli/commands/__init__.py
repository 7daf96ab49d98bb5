"""One module a command, named after it and holding a Click command called `command`."""
