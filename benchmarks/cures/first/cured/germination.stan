data {
  int<lower=1> trays;
  array[trays] int<lower=0> sown;
  array[trays] int<lower=0> came_up;
}
parameters {
  vector[trays] z;
  real m;
  real<lower=0> s;
}
transformed parameters {
  vector[trays] p = inv_logit(m + s * z);
}
model {
  m ~ normal(0, 1.5);
  s ~ normal(0, 0.5);
  for (k in 1:trays) {
    z[k] ~ std_normal();
    came_up[k] ~ binomial(sown[k], p[k]);
  }
}
