data {
  int<lower=1> N;
  int<lower=1> R;
  array[N] int<lower=1, upper=R> region;
  vector[N] educ_z;
  vector[N] lwage;
}
parameters { vector[R] fe; real ret_educ; real<lower=0> s; }
model {
  ret_educ ~ normal(0, 1);
  s ~ exponential(1);
  lwage ~ normal(fe[region] + ret_educ * educ_z, s);  // region fixed effects
}
