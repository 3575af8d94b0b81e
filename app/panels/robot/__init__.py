"""The robot panel: what a pair of gains makes the arm do."""
