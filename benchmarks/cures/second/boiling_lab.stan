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
  real c0;
  real c1;
  real c2;
  real<lower=0> prec;
}
model {
  prec ~ gamma(2, 1);
  drift ~ normal(curve(hPa, c0, c1, c2), inv_sqrt(prec));
}
generated quantities {
  real at_standard = c0 + c1 * 1013.25 + c2 * square(1013.25);
}
