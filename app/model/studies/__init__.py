"""The studies in words and tables, for the terminal and the window alike."""
