data {
  int<lower=1> N;
  vector[N] stage;
  vector[N] lactate;
}
parameters {
  real rest;
  real<lower=0> rise;
  real<lower=2, upper=8> knee;
  real<lower=0> sigma;
}
model {
  rest ~ normal(1, 1);
  log(rise) ~ normal(0, 1);
  target += -log(rise);
  sigma ~ exponential(1);
  for (i in 1:N) {
    if (stage[i] < knee) lactate[i] ~ normal(rest, sigma);
    else lactate[i] ~ normal(rest + rise * (stage[i] - knee), sigma);
  }
}
