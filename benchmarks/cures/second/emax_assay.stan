data {
  int<lower=1> N;
  vector<lower=0>[N] conc;
  vector[N] resp;
}
parameters {
  real<lower=0> Emax;
  real<lower=0> EC50;
  real<lower=0> sigma;
}
model {
  Emax ~ normal(10, 3);
  log(EC50) ~ normal(log(20), 0.8);
  sigma ~ normal(0, 2);
  resp ~ normal(Emax * conc ./ (EC50 + conc), sigma);
}
generated quantities {
  real EC90 = 9 * EC50;
}
