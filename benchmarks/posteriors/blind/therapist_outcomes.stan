// varying intercepts with a group-level predictor, textbook style
data {
  int<lower=0> N;
  int<lower=0> J;
  array[N] int<lower=1, upper=J> therapist;
  vector[N] baseline;
  vector[J] trained;
  vector[N] y;
}
parameters {
  vector[J] a;
  real b;
  real g_0;
  real g_1;
  real<lower=0> sigma_a;
  real<lower=0> sigma_y;
}
transformed parameters {
  vector[N] y_hat;
  for (i in 1:N)
    y_hat[i] = a[therapist[i]] + b * baseline[i];
}
model {
  g_0 ~ normal(0, 20);
  g_1 ~ normal(0, 10);
  b ~ normal(0, 10);
  sigma_a ~ cauchy(0, 2.5);
  sigma_y ~ cauchy(0, 5);
  a ~ normal(g_0 + g_1 * trained, sigma_a);
  y ~ normal(y_hat, sigma_y);
}
generated quantities {
  array[N] real y_rep = normal_rng(y_hat, sigma_y);
}
