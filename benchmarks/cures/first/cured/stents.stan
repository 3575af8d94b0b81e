// Restenosis at six months, by centre
data {
  int<lower=0> K;
  array[K] int<lower=0> r;
  array[K] int<lower=0> n;
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[K] z;
}
transformed parameters {
  real sigma;
  sigma = 1 / sqrt(tau);
  vector[K] b = mu + sigma * z;
}
model {
  for (i in 1:K) {
    z[i] ~ std_normal();
    r[i] ~ binomial(n[i], inv_logit(b[i]));
  }
  mu ~ normal(0.0, 1.0E3);
  tau ~ gamma(0.5, 0.002);
}
generated quantities {
  real pop_mean = inv_logit(mu);
}
