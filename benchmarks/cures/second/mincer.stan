data {
  int<lower=0> N;
  vector[N] lwage;
  vector[N] educ;
  vector[N] exper;
  vector[N] age;
}
transformed data {
  matrix[N, 3] X;
  X[, 1] = educ - mean(educ);
  X[, 2] = exper - mean(exper);
  X[, 3] = age - mean(age);
}
parameters {
  real alpha;
  vector[3] beta;
  real<lower=0> sigma;
}
model {
  lwage ~ normal(alpha + X * beta, sigma);
}
