// A straight line through noisy points, simulated
// from y = 2 + 0.5 x with sd 1. As x is far from
// 0, the intercept and the slope are correlated.
// Try x - mean(x) in its place.
data {
  int<lower=0> N;
  vector[N] x;
  vector[N] y;
}
parameters {
  real intercept;
  real slope;
  real<lower=0> sigma;
}
model {
  intercept ~ normal(0, 10);
  slope ~ normal(0, 5);
  sigma ~ exponential(0.5);
  y ~ normal(intercept + slope * x, sigma);
}
generated quantities {
  real y_at_25 = normal_rng(intercept + slope * 25, sigma);
}
