// Eight schools: the effect of coaching on test scores (Rubin, 1981).
// When tau is small every theta is squeezed towards mu. That is a funnel, and NUTS diverges in it.
data {
  int<lower=1> J;
  vector[J] y;                // each school's estimate
  vector<lower=0>[J] sigma;   // and its standard error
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
