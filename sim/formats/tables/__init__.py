"""Tables of numbers, read a block at a time, and written."""
