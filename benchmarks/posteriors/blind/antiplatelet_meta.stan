data {
  int<lower=1> K;
  vector[K] log_or;
  vector<lower=0>[K] se;
}
parameters {
  real d;
  real<lower=0> tau;
  vector[K] delta;
}
model {
  d ~ normal(0, 2);
  tau ~ normal(0, 0.5);
  delta ~ normal(d, tau);
  log_or ~ normal(delta, se);
}
generated quantities {
  real pooled_or = exp(d);
  real delta_new = normal_rng(d, tau);
}
