"""Reading and editing the text of a Stan program, for the rewrites."""
