data {
  int<lower=1> M;
  array[M] int<lower=0> crashes;
}
parameters {
  real<lower=0> before;
  real<lower=0> after;
}
transformed parameters {
  vector[M - 1] lp;
  for (k in 1:(M - 1))
    lp[k] = sum(crashes[1:k]) * log(before) - k * before
            + sum(crashes[(k + 1):M]) * log(after) - (M - k) * after;
}
model {
  before ~ lognormal(8, 2);
  after ~ lognormal(8, 2);
  target += log_sum_exp(lp);
}
generated quantities {
  real when = categorical_rng(softmax(lp)) + uniform_rng(0, 1);
}
