data {
  int<lower=1> batches;
  vector[batches] cement;
  vector[batches] sand;
  vector[batches] ash;
  vector[batches] MPa;
}
parameters {
  vector[3] pure;
  real rest;
  real<lower=0> prec;
}
transformed parameters {
  real base = sum(pure) / 4 + 50 * rest;
  real k_cement = pure[1] - base;
  real k_sand = pure[2] - base;
  real k_ash = pure[3] - base;
}
model {
  base ~ normal(0, 100);
  k_cement ~ normal(0, 100);
  k_sand ~ normal(0, 100);
  k_ash ~ normal(0, 100);
  prec ~ gamma(0.01, 0.01);
  MPa ~ normal(base + k_cement * cement
                    + k_sand   * sand
                    + k_ash    * ash, inv_sqrt(prec));
}
