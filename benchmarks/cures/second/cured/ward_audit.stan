// Wound infections after surgery, ported from our old BUGS file
data {
  int<lower=0> N;
  array[N] int<lower=0> r;
  array[N] int<lower=0> n;
}
parameters {
  real mu;
  real<lower=0> tau;
  array[N] real z;
}
transformed parameters {
  real<lower=0> sigma;
  array[N] real b;
  sigma = 1 / sqrt(tau);
  for (i in 1:N) b[i] = mu + sigma * z[i];
}
model {
  mu ~ normal(0.0, 10);
  tau ~ lognormal(5, 2.5);
  for (i in 1:N) {
    z[i] ~ std_normal();
    r[i] ~ binomial(n[i], inv_logit(b[i]));
  }
}
generated quantities {
  real pop_mean = inv_logit(mu);
}
