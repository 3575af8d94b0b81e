data {
  int<lower=0> players;
  array[players] int<lower=0> taken;
  array[players] int<lower=0> scored;
}
parameters {
  real<lower=0, upper=1> league;
  real<lower=2, upper=5000> kappa;
  vector<lower=0, upper=1>[players] skill;
}
model {
  league ~ beta(6, 2);
  kappa ~ lognormal(5, 2);
  skill ~ beta(league * kappa, (1 - league) * kappa);
  scored ~ binomial(taken, skill);
}
generated quantities {
  real spread = max(skill) - min(skill);
}
