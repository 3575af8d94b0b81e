"""Pictures and films of what the panels show, as files."""
