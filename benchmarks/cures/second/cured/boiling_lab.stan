functions {
  vector curve(vector x, real c0, real c1, real c2) {
    return c0 + c1 * x + c2 * square(x);
  }
}
data {
  int<lower=3> n_days;
  vector[n_days] hPa;
  vector[n_days] drift;   // thermometer reading minus 100, tenths of a degree
}
parameters {
  vector[3] q;
  real<lower=0> prec;
}
transformed parameters {
  real c2 = q[3] / variance(hPa);
  real c1 = q[2] / sd(hPa) - 2 * c2 * mean(hPa);
  real c0 = q[1] - c1 * mean(hPa) - c2 * square(mean(hPa));
}
model {
  prec ~ gamma(2, 1);
  drift ~ normal(curve((hPa - mean(hPa)) / sd(hPa), q[1], q[2], q[3]), inv_sqrt(prec));
}
generated quantities {
  real at_standard = c0 + c1 * 1013.25 + c2 * square(1013.25);
}
