data {
  int<lower=1> I;
  int<lower=1> J;
  int<lower=1> N;
  array[N] int<lower=1, upper=I> ii;
  array[N] int<lower=1, upper=J> jj;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  vector[J] theta_std;
  vector[I] beta_std;
  real mu_beta;
  real<lower=0> sigma_theta;
  real<lower=0> sigma_beta;
}
transformed parameters {
  vector[J] theta = sigma_theta * theta_std;
  vector[I] beta = mu_beta + sigma_beta * beta_std;
}
model {
  theta_std ~ std_normal();
  beta_std ~ std_normal();
  mu_beta ~ normal(0, 3);
  sigma_theta ~ exponential(0.5);
  sigma_beta ~ exponential(0.5);
  y ~ bernoulli_logit(theta[jj] - beta[ii]);
}
