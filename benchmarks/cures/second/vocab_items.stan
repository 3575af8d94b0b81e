data {
  int<lower=1> I;               // items
  int<lower=1> J;               // pupils
  int<lower=1> N;
  array[N] int<lower=1, upper=I> ii;
  array[N] int<lower=1, upper=J> jj;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  real mu_theta;
  vector[J] theta;
  vector[I] difficulty;
}
model {
  theta ~ normal(mu_theta, 1);
  y ~ bernoulli_logit(theta[jj] - difficulty[ii]);
}
