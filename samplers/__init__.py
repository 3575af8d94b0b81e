"""The algorithms: transitions, warm-up, the chain runner, the recorder and diagnostics."""
