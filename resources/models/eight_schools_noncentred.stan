// Eight schools, non-centred: the same posterior,
// without the funnel. The sampler moves z, whose
// prior is free of tau, and theta follows from it.
data {
  int<lower=1> J;
  vector[J] y;  // the estimates
  vector<lower=0>[J] sigma;  // their errors
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[J] z;
}
transformed parameters {
  vector[J] theta = mu + tau * z;
}
model {
  mu ~ normal(0, 5);
  tau ~ cauchy(0, 5);
  z ~ std_normal();
  y ~ normal(theta, sigma);
}
