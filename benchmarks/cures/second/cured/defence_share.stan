data {
  int<lower=0> C;
  vector[C] gdp;        // current USD
  vector[C] border;     // 1 = disputed border
  vector[C] share;      // percent of budget
}
parameters {
  real cons;
  real bs;
  real b_border;
  real<lower=0> s;
}
transformed parameters {
  real b_gdp = bs / sd(gdp);
}
model {
  cons ~ normal(0, 20);
  b_border ~ normal(0, 5);
  s ~ cauchy(0, 2.5);
  share ~ normal(cons + b_gdp * gdp + b_border * border, s);
}
generated quantities {
  vector[C] log_lik;
  for (c in 1:C)
    log_lik[c] = normal_lpdf(share[c] | cons + b_gdp * gdp[c] + b_border * border[c], s);
}
