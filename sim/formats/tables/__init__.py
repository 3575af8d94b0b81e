"""Text tables: from bytes to a header and cells, and back. They know nothing of draws."""
