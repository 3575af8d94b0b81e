data {
  int<lower=0> players;
  array[players] int<lower=0> taken;
  array[players] int<lower=0> scored;
}
parameters {
  real<lower=0, upper=1> league;
  real<lower=2, upper=5000> kappa;
}
model {
  league ~ beta(6, 2);
  kappa ~ lognormal(5, 2);
  scored ~ beta_binomial(taken, league * kappa, (1 - league) * kappa);
}
generated quantities {
  vector[players] skill;
  for (p in 1:players)
    skill[p] = beta_rng(league * kappa + scored[p], (1 - league) * kappa + taken[p] - scored[p]);
  real spread = max(skill) - min(skill);
}
