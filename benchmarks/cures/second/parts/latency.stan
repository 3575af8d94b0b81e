real latency_lpdf(real t, real m, real s, real t0) {
  return lognormal_lpdf(t - t0 | m, s);
}
