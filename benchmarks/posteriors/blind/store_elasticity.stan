data {
  int<lower=0> N;
  int<lower=1> K;
  int<lower=1> S;
  array[N] int<lower=1, upper=S> store;
  matrix[N, K] x;  // intercept, log relative price, display
  vector[N] log_units;
}
parameters {
  corr_matrix[K] Omega;
  vector<lower=0>[K] tau;
  vector[K] gamma;
  array[S] vector[K] beta;
  real<lower=0> sigma;
}
model {
  vector[N] m;
  tau ~ cauchy(0, 2.5);
  Omega ~ lkj_corr(2);
  gamma ~ normal(0, 5);
  sigma ~ exponential(1);
  beta ~ multi_normal(gamma, quad_form_diag(Omega, tau));
  for (n in 1:N) m[n] = x[n] * beta[store[n]];
  log_units ~ normal(m, sigma);
}
