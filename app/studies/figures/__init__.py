"""One figure for each study. The window and the command line draw the same widget."""
