"""The warm-up of the `auto` and `low-rank` metrics: a start, a shape and a step."""
