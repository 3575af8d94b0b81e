data {
  int<lower=0> N;
  vector[N] lwage;
  vector[N] educ;
  vector[N] exper;
  vector[N] age;
}
transformed data {
  matrix[N, 2] X;
  X[, 1] = educ - mean(educ);
  X[, 2] = exper - mean(exper);
}
parameters {
  real alpha;
  vector[2] beta;
  real<lower=0> sigma;
}
model {
  lwage ~ normal(alpha + X * beta, sigma);
}
