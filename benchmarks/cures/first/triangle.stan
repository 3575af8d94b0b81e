/*
 * Reserving: incremental claim counts
 */
data {
  int<lower=1> CELLS;
  int<lower=1> YEARS;
  array[CELLS] int<lower=1, upper=YEARS> ORIGIN;
  array[CELLS] int<lower=1, upper=YEARS> DEV;
  array[CELLS] int<lower=0> CLAIMS;
}
parameters {
  vector[YEARS] alpha;
  vector[YEARS] beta;
}
model {
  for (c in 1:CELLS) {
    real eta = alpha[ORIGIN[c]] + beta[DEV[c]];
    target += poisson_log_lpmf(CLAIMS[c] | eta);
  }
}
generated quantities {
  real outstanding = 0;
  for (i in 2:YEARS)
    for (j in (YEARS - i + 2):YEARS)
      outstanding += exp(alpha[i] + beta[j]);
}
