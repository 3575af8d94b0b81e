// Restenosis at six months, by centre
data {
  int<lower=0> K;
  array[K] int<lower=0> r;
  array[K] int<lower=0> n;
}
parameters {
  real mu;
  real<lower=0> tau;
  array[K] real b;
}
transformed parameters {
  real sigma;
  sigma = 1 / sqrt(tau);
}
model {
  for (i in 1:K) {
    b[i] ~ normal(mu, sigma);        // dnorm(mu, tau)
    r[i] ~ binomial(n[i], inv_logit(b[i]));
  }
  mu ~ normal(0.0, 1.0E3);
  tau ~ gamma(0.5, 0.002);
}
generated quantities {
  real pop_mean = inv_logit(mu);
}
