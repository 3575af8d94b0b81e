data {
  int<lower=1> F;
  vector[F] dmod_obs;    // modulus relative to the anchor field
  vector<lower=0>[F] dmod_err;
}
parameters {
  real centre;
  real<lower=0> depth;
  vector[F] dmod;
}
model {
  centre ~ normal(0, 2);
  depth ~ normal(0, 1);
  dmod ~ normal(centre, depth);
  // dmod_obs ~ normal(dmod + r_v * ebv, dmod_err);
  dmod_obs ~ normal(dmod, dmod_err);
}
generated quantities {
  real dist_ratio = pow(10, centre / 5);
}
