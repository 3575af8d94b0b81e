"""Web pages: each is one file, which needs no network."""
