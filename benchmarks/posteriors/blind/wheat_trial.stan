// Multi-environment variety trial, RCBD, yield in t/ha
data {
  int nplot;
  int nvar;
  int nenv;
  int nblock;
  array[nplot] int variety;
  array[nplot] int env;
  array[nplot] int block_id;
  vector[nplot] yield;
}
parameters {
  real mu;
  vector[nvar] G;
  vector[nenv] E;
  vector[nblock] B;
  real<lower=0> s_G;
  real<lower=0> s_E;
  real<lower=0> s_B;
  real<lower=0> s_res;
}
model {
  mu ~ normal(6, 5);
  s_G ~ cauchy(0, 2);
  s_E ~ cauchy(0, 2);
  s_B ~ cauchy(0, 2);
  s_res ~ cauchy(0, 2);
  G ~ normal(0, s_G);
  E ~ normal(0, s_E);
  B ~ normal(0, s_B);
  yield ~ normal(mu + G[variety] + E[env] + B[block_id], s_res);
}
generated quantities {
  real H2 = s_G^2 / (s_G^2 + s_res^2 / nblock);
}
