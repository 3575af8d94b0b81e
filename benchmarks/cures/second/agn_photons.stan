functions {
#include parts/kernels.stan
}
data {
  int<lower=1> Nepoch;
  vector[Nepoch] day;
  vector<lower=0>[Nepoch] ksec;
  array[Nepoch] int<lower=0> photons;
  real<lower=0> t_damp;
}
transformed data {
  matrix[Nepoch, Nepoch] L0 = cholesky_decompose(drw_cov(day, 1.0, t_damp));
}
parameters {
  real ln_rate;
  real<lower=0> amp;
  vector[Nepoch] f;
}
model {
  ln_rate ~ normal(1, 1);
  amp ~ normal(0, 0.25);
  f ~ multi_normal_cholesky(rep_vector(0, Nepoch), amp * L0);
  photons ~ poisson_log(log(ksec) + ln_rate + f);
}
