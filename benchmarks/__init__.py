"""Speed, measured against other samplers and against plainer code. Run `python -m benchmarks`."""
