data {
  int<lower=0> N;
  int<lower=0> B;
  array[N] int<lower=1, upper=B> shop;
  array[N] real excess_g;     // loaf weight over the label
}
parameters {
  real theta;
  array[B] real mu;
  real<lower=0> tau_within;
  real<lower=0> tau_between;
}
model {
  theta ~ normal(0, 1.0E3);
  tau_within ~ gamma(0.001, 0.001);
  tau_between ~ gamma(0.001, 0.001);
  for (b in 1:B) mu[b] ~ normal(theta, 1 / sqrt(tau_between));
  for (i in 1:N) excess_g[i] ~ normal(mu[shop[i]], 1 / sqrt(tau_within));
}
