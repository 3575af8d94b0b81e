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
  matrix[2, S] z;
  real<lower=0> sigmaEps;
}
transformed parameters {
  array[S] vector[2] betaStore;
  {
    matrix[2, S] dev = diag_pre_multiply(lambda, cholesky_decompose(Omega)) * z;
    for (s in 1:S) betaStore[s] = betaBar + col(dev, s);
  }
}
model {
  vector[N] yhat;
  betaBar ~ normal(0, 5);
  lambda ~ normal(0, 0.5);
  Omega ~ lkj_corr(2);
  sigmaEps ~ normal(0, 1);
  to_vector(z) ~ std_normal();
  for (n in 1:N) yhat[n] = X[n] * betaStore[store[n]];
  logUnits ~ normal(yhat, sigmaEps);
}
