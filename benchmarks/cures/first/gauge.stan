// annual low flow before and after the weir went in (date not recorded)
data {
  int<lower=2> Y;
  vector[Y] flow;
}
parameters {
  real before;
  real after;
  real<lower=0> sigma;
  real<lower=1, upper=Y> built;
}
model {
  vector[Y] level;
  for (t in 1:Y)
    level[t] = t < built ? before : after;
  before ~ normal(5, 3);
  after ~ normal(5, 3);
  sigma ~ normal(0, 2);
  flow ~ normal(level, sigma);
}
