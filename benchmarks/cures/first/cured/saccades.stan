data {
  int<lower=1> trials;
  vector<lower=0>[trials] latency;   // seconds
}
parameters {
  real mu;
  real<lower=0> sigma;
  real<lower=0, upper=min(latency)> t0;     // non-decision time
}
model {
  mu ~ normal(-1, 1);
  sigma ~ normal(0, 1);
  t0 ~ normal(0.3, 0.2);
  target += lognormal_lpdf(latency - t0 | mu, sigma);
}
