data {
  int<lower=1> n;
  int<lower=1> num_basis;
  vector[n] temp;
  matrix[n, num_basis] Z;  // basis built beforehand
  vector[n] log_o3;
}
parameters {
  real b0;
  real b1;
  vector[num_basis] gam;
  real<lower=0> s2_gam;
  real<lower=0> s2_eps;
}
transformed parameters {
  vector[n] fitted = b0 + b1 * temp + Z * gam;
}
model {
  b0 ~ normal(3, 2);
  b1 ~ normal(0, 1);
  s2_gam ~ gamma(0.5, 10);
  s2_eps ~ inv_gamma(2, 0.5);
  gam ~ normal(0, sqrt(s2_gam));
  log_o3 ~ normal(fitted, sqrt(s2_eps));
}
