data {
  int<lower=1> N;  int<lower=1> n_subj;  int<lower=1> n_item;
  array[N] int<lower=1, upper=n_subj> subj;
  array[N] int<lower=1, upper=n_item> item;
  vector[N] primed;   // sum coded, +/- 0.5
  vector<lower=0>[N] rt;   // ms
}
parameters {
  vector[2] beta;
  vector<lower=0>[3] sds;   // subjects, items, residual
  vector[n_subj] zu;
  vector[n_item] zw;
}
transformed parameters {
  vector[n_subj] u = sds[1] * zu;
  vector[n_item] w = sds[2] * zw;
}
model {
  target += normal_lpdf(beta[1] | 6, 1.5);
  target += normal_lpdf(beta[2] | 0, 0.2);
  target += normal_lpdf(sds | 0, 0.5) - 3 * normal_lccdf(0 | 0, 0.5);
  target += normal_lpdf(zu | 0, 1);
  target += normal_lpdf(zw | 0, 1);
  target += lognormal_lpdf(rt | beta[1] + u[subj] + w[item] + beta[2] * primed, sds[3]);
}
generated quantities {
  real effect_ms = exp(beta[1] + beta[2] / 2) - exp(beta[1] - beta[2] / 2);
}
