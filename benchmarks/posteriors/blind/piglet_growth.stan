// ported from our WinBUGS model; priors left as they were
data {
  int<lower=0> N;
  int<lower=0> T;
  array[T] real x;
  real xbar;
  array[N, T] real Y;
}
parameters {
  array[N] real alpha;
  array[N] real beta;
  real alpha_c;
  real beta_c;
  real<lower=0> tau_c;
  real<lower=0> tau_alpha;
  real<lower=0> tau_beta;
}
transformed parameters {
  real sigma_c = 1 / sqrt(tau_c);
  real sigma_alpha = 1 / sqrt(tau_alpha);
  real sigma_beta = 1 / sqrt(tau_beta);
}
model {
  alpha_c ~ normal(0, 1000);
  beta_c ~ normal(0, 1000);
  tau_c ~ gamma(0.001, 0.001);
  tau_alpha ~ gamma(0.001, 0.001);
  tau_beta ~ gamma(0.001, 0.001);
  for (i in 1:N) {
    alpha[i] ~ normal(alpha_c, sigma_alpha);
    beta[i] ~ normal(beta_c, sigma_beta);
    for (j in 1:T)
      Y[i, j] ~ normal(alpha[i] + beta[i] * (x[j] - xbar), sigma_c);
  }
}
generated quantities {
  real weaning_weight = alpha_c + beta_c * (x[1] - xbar);
}
