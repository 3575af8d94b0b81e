"""What works only in one or two dimensions: peaks, quadrature and fitted envelopes."""
