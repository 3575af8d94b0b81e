"""The views. Each draws a run at a cursor and knows no other panel."""
