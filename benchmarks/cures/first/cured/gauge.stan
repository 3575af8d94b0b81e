// annual low flow before and after the weir went in (date not recorded)
data {
  int<lower=2> Y;
  vector[Y] flow;
}
parameters {
  real before;
  real after;
  real<lower=0> sigma;
}
transformed parameters {
  vector[Y - 1] lp;
  {
    vector[Y] early = cumulative_sum(square(flow - before));
    vector[Y] late = cumulative_sum(square(flow - after));
    lp = -Y * log(sigma) - (early[1:(Y - 1)] + late[Y] - late[1:(Y - 1)]) / (2 * sigma^2);
  }
}
model {
  before ~ normal(5, 3);
  after ~ normal(5, 3);
  sigma ~ normal(0, 2);
  target += log_sum_exp(lp);
}
generated quantities {
  real built = categorical_rng(softmax(lp)) + uniform_rng(0, 1);
}
