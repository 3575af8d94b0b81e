"""Text tables and data frames, as far as their cells. They know nothing of draws or models."""
