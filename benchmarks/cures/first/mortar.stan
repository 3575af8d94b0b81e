data {
  int<lower=1> batches;
  vector[batches] cement;
  vector[batches] sand;
  vector[batches] ash;
  vector[batches] MPa;
}
parameters {
  real base;
  real k_cement;
  real k_sand;
  real k_ash;
  real<lower=0> prec;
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
