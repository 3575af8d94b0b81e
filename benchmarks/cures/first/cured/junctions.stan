data {
  int<lower=1> sites;
  array[sites] int<lower=0> crashes;
  vector[sites] AADT;
  vector[sites] signalised;
  vector[sites] years;
}
parameters {
  real mid;
  real b_std;
  real b_sig;
}
transformed parameters {
  real b_aadt = b_std / sd(AADT);
  real b_0 = mid - b_aadt * mean(AADT);
  vector[sites] expected = years .* exp(b_0 + b_aadt * AADT + b_sig * signalised);
}
model {
  b_0 ~ normal(0, 5);
  b_aadt ~ normal(0, 1);
  b_sig ~ normal(0, 1);
  crashes ~ poisson(expected);
}
