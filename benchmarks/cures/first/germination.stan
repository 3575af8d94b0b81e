data {
  int<lower=1> trays;
  array[trays] int<lower=0> sown;
  array[trays] int<lower=0> came_up;
}
parameters {
  vector<lower=0, upper=1>[trays] p;
  real m;
  real<lower=0> s;
}
model {
  m ~ normal(0, 1.5);
  s ~ normal(0, 0.5);
  for (k in 1:trays) {
    logit(p[k]) ~ normal(m, s);
    came_up[k] ~ binomial(sown[k], p[k]);
  }
}
