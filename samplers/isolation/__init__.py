"""Users' code in a child process, under limits of time and memory. This is no sandbox."""
