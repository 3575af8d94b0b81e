// Eight schools: the effect of coaching on test
// scores (Rubin, 1981). A small tau squeezes
// theta towards mu, and Stan diverges there.
// To watch that, choose the stan metric.
data {
  int<lower=1> J;
  vector[J] y;  // the estimates
  vector<lower=0>[J] sigma;  // their errors
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[J] theta;
}
model {
  mu ~ normal(0, 5);
  tau ~ cauchy(0, 5);
  theta ~ normal(mu, tau);
  y ~ normal(theta, sigma);
}
