// pinhole scan: Gaussian spot on a flat background
data {
  int<lower=1> npts;
  vector[npts] x_mm;
  vector[npts] signal;
}
parameters {
  real A;
  real<lower=0> w;
  real bkg;
  real<lower=0> err;
}
transformed parameters {
  vector[npts] curve = bkg + A * exp(-2 * square(x_mm) / w^2);
}
model {
  A ~ normal(3, 1);
  w ~ normal(0, 2);
  bkg ~ normal(0, 1);
  err ~ normal(0, 0.5);
  signal ~ normal(curve, err);
}
