data {
  int<lower=1> L;
  vector[L] est;
  vector<lower=0>[L] se;
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[L] theta;
}
model {
  mu ~ normal(0, 10);
  tau ~ cauchy(0, 5);
  theta ~ normal(mu, tau);
  est ~ normal(theta, se);
}
