data {
  int<lower=1> M;
  array[M] int<lower=0> crashes;
}
parameters {
  real<lower=0> before;
  real<lower=0> after;
  real<lower=1, upper=M> when;
}
model {
  before ~ lognormal(8, 2);
  after ~ lognormal(8, 2);
  for (m in 1:M) {
    if (m < when)
      crashes[m] ~ poisson(before);
    else
      crashes[m] ~ poisson(after);
  }
}
