data {
  int<lower=1> spp;
  vector<lower=0>[spp] mass_kg;
  vector<lower=0>[spp] watts;
}
parameters {
  real<lower=0> B0;
  real expo;
  real<lower=0> scatter;
}
model {
  log(B0) ~ normal(1, 1);
  log(scatter) ~ normal(-1, 1);
  log(watts) ~ normal(log(B0 * mass_kg .^ expo), scatter);
  target += -log(B0) - log(scatter);
}
