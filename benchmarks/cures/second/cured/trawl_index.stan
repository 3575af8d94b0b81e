data {
  int<lower=1> hauls;
  vector<lower=0>[hauls] minutes;
  array[hauls] int<lower=0> caught;
}
parameters {
  real lsum;
  real ldiff;
}
transformed parameters {
  real q = exp((lsum + ldiff) / 2);
  real B = exp((lsum - ldiff) / 2);
  vector[hauls] expected = q * B * minutes;
}
model {
  lsum ~ normal(4, sqrt(8));
  ldiff ~ normal(-12, sqrt(8));
  caught ~ poisson(expected);
}
