functions {
  #include parts/kernels.stan
}
data {
  int<lower=1> M;
  array[M] real km;            // distance along the trail
  array[M] int<lower=0> tested;
  array[M] int<lower=0> infected;
}
parameters {
  real b0;
  real<lower=0> eta;
  real<lower=0> ell;
  vector[M] z;
}
transformed parameters {
  vector[M] f = cholesky_decompose(cov_line(km, eta, ell)) * z;
}
model {
  z ~ std_normal();
  b0 ~ normal(-1, 1);
  eta ~ normal(0, 0.5);
  ell ~ inv_gamma(6, 12);
  infected ~ binomial_logit(tested, b0 + f);
}
