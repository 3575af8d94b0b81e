"""What the window shows, without Qt: runs, the cursor and the story of a transition."""
