"""The threads that keep sampling and slow side work off the GUI thread."""
