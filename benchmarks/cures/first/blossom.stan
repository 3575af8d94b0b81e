// first flowering date, is the trend speeding up?
data {
  int<lower=0> N;
  vector[N] year;
  vector[N] doy;
}
parameters {
  real a;
  real b;
  real c;
  real<lower=0> sigma;
}
model {
  c ~ normal(0, 1);
  sigma ~ cauchy(0, 5);
  doy ~ normal(a + b * year + c * square(year), sigma);
}
