// price response by store
data {
  int<lower=1> N;
  int<lower=1> S;
  array[N] int<lower=1, upper=S> store;
  matrix[N, 2] X;      // constant, relative log price
  vector[N] logUnits;
}
parameters {
  vector[2] betaBar;
  corr_matrix[2] Omega;
  vector<lower=0>[2] lambda;
  array[S] vector[2] betaStore;
  real<lower=0> sigmaEps;
}
model {
  matrix[2, 2] Vbeta = quad_form_diag(Omega, lambda);
  vector[N] yhat;
  betaBar ~ normal(0, 5);
  lambda ~ normal(0, 0.5);
  Omega ~ lkj_corr(2);
  sigmaEps ~ normal(0, 1);
  betaStore ~ multi_normal(betaBar, Vbeta);
  for (n in 1:N) yhat[n] = X[n] * betaStore[store[n]];
  logUnits ~ normal(yhat, sigmaEps);
}
