functions {
#include parts/latency.stan
}
data {
  int<lower=1> trials;
  vector<lower=0>[trials] rt;  // seconds
  vector[trials] dim;          // low contrast
}
parameters {
  real m;
  real b_dim;
  real<lower=0> s;
  real<lower=0> ndt;
}
model {
  m ~ normal(-1, 1);
  b_dim ~ normal(0, 0.5);
  s ~ normal(0, 1);
  ndt ~ normal(0.3, 0.2);
  for (t in 1:trials)
    target += latency_lpdf(rt[t] | m + b_dim * dim[t], s, ndt);
}
