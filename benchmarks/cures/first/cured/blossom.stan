// first flowering date, is the trend speeding up?
data {
  int<lower=0> N;
  vector[N] year;
  vector[N] doy;
}
transformed data {
  real m = mean(year);
  real s = sd(year);
  vector[N] t = (year - m) / s;
}
parameters {
  vector[3] g;
  real<lower=0> sigma;
}
transformed parameters {
  real c = g[3] / s^2;
  real b = g[2] / s - 2 * c * m;
  real a = g[1] - g[2] * m / s + c * m^2;
}
model {
  c ~ normal(0, 1);
  sigma ~ cauchy(0, 5);
  doy ~ normal(g[1] + g[2] * t + g[3] * square(t), sigma);
}
