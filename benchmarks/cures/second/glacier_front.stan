data {
  int N;
  vector[N] year;
  vector<lower=0>[N] length_m;
}
parameters {
  real a;
  real b;
  real<lower=0> s;
}
model {
  log(length_m) ~ normal(a + b * (year - 2005) / 10, s);
}
generated quantities {
  real pct_per_decade = 100 * expm1(b);
}
