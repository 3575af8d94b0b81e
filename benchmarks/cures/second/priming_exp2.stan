data {
  int<lower=1> N; int<lower=1> J; int<lower=1> K;
  array[N] int<lower=1, upper=J> subj;
  array[N] int<lower=1, upper=K> item;
  vector[N] cond;            // sum coded
  vector<lower=0>[N] rt;     // ms
}
parameters {
  vector[2] beta;
  vector[J] u;
  vector[K] w;
  real<lower=0> sigma_e;
  real<lower=0> sigma_u;
  real<lower=0> sigma_w;
}
model {
  target += normal_lpdf(beta[1] | 6, 1.5);
  target += normal_lpdf(beta[2] | 0, 0.3);
  target += normal_lpdf(sigma_e | 0, 1);
  target += normal_lpdf(sigma_u | 0, 0.2);
  target += normal_lpdf(sigma_w | 0, 0.2);
  target += normal_lpdf(u | 0, sigma_u);
  target += normal_lpdf(w | 0, sigma_w);
  target += lognormal_lpdf(rt | beta[1] + u[subj] + w[item] + beta[2] * cond, sigma_e);
}
generated quantities {
  real effect_ms = exp(beta[1] + beta[2] / 2) - exp(beta[1] - beta[2] / 2);
}
