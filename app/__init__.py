"""The window, the command line and the files that they write."""
