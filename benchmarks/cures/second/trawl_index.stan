data {
  int<lower=1> hauls;
  vector<lower=0>[hauls] minutes;
  array[hauls] int<lower=0> caught;
}
parameters {
  real<lower=0> q;       // catchability
  real<lower=0> B;       // stock
}
transformed parameters {
  vector[hauls] expected = q * B * minutes;
}
model {
  q ~ lognormal(-4, 2);
  B ~ lognormal(8, 2);
  caught ~ poisson(expected);
}
