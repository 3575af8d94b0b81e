// Weibull proportional hazards for dental implants, shared frailty by patient
data {
  int<lower=1> N;
  int<lower=1> P;
  array[N] int<lower=1, upper=P> patient;
  matrix[N, 2] x;
  vector<lower=0>[N] years;
  array[N] int<lower=0, upper=1> failed;
}
parameters {
  real b0;
  vector[2] b;
  real<lower=0> shape;
  real<lower=0> sd_frail;
  vector[P] w;
}
model {
  vector[N] scale = exp(-(b0 + x * b + w[patient]) / shape);
  b0 ~ normal(0, 10);
  b ~ normal(0, 2.5);
  shape ~ gamma(2, 1);
  sd_frail ~ cauchy(0, 1);
  w ~ normal(0, sd_frail);
  for (i in 1:N) {
    if (failed[i] == 1)
      target += weibull_lpdf(years[i] | shape, scale[i]);
    else
      target += weibull_lccdf(years[i] | shape, scale[i]);
  }
}
generated quantities {
  vector[2] hazard_ratio = exp(b);
}
