// Wound infections after surgery, ported from our old BUGS file
data {
  int<lower=0> N;
  array[N] int<lower=0> r;
  array[N] int<lower=0> n;
}
parameters {
  real mu;
  real<lower=0> tau;
  array[N] real b;
}
transformed parameters {
  real<lower=0> sigma;
  sigma = 1 / sqrt(tau);
}
model {
  mu ~ normal(0.0, 10);
  tau ~ lognormal(5, 2.5);
  for (i in 1:N) {
    b[i] ~ normal(mu, sigma);
    r[i] ~ binomial(n[i], inv_logit(b[i]));
  }
}
generated quantities {
  real pop_mean = inv_logit(mu);
}
