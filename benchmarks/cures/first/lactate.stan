data {
  int<lower=1> K;
  vector[K] speed;      // km/h relative to race pace
  vector[K] mmol;
}
parameters {
  real at_knot;
  real flat;
  real steep;
  real<lower=-2, upper=2> knot;
  real<lower=0> sigma;
}
model {
  at_knot ~ normal(2, 2);
  flat ~ normal(0, 1);
  steep ~ normal(1, 2);
  sigma ~ exponential(1);
  for (k in 1:K) {
    if (speed[k] < knot)
      mmol[k] ~ normal(at_knot + flat * (speed[k] - knot), sigma);
    else
      mmol[k] ~ normal(at_knot + steep * (speed[k] - knot), sigma);
  }
}
