data {
  int<lower=1> n_farms;
  array[n_farms] int<lower=0> faults;
  vector<lower=0>[n_farms] turbine_years;
}
parameters {
  real<lower=0> shape;
  real<lower=0> rate;
  vector<lower=0>[n_farms] lambda;
}
model {
  shape ~ exponential(0.2);
  rate ~ gamma(1, 0.2);
  lambda ~ gamma(shape, rate);
  faults ~ poisson(lambda .* turbine_years);
}
generated quantities {
  real fleet_mean = shape / rate;
  real lambda_new = gamma_rng(shape, rate);
}
