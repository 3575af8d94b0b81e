data {
  int<lower=1> Nb;
  vector<lower=0>[Nb] E;   // units of 1e38 erg
}
parameters {
  real<lower=0> Emin;
  real<lower=0> slope;
}
transformed parameters {
  real logEmin = log10(Emin);
}
model {
  logEmin ~ normal(0.3, 0.5);
  slope ~ gamma(2, 1);
  E ~ pareto(Emin, slope);
}
generated quantities {
  real frac_above_20 = pow(Emin / 20, slope);
}
