functions {
  real p_yes(real level, real thr, real guess, real lapse) {
    return guess + (1 - lapse - guess) * inv_logit((level - thr) / 0.2);
  }
}
data {
  int nlev;
  vector[nlev] level;
  array[nlev] int shown;
  array[nlev] int yes;
}
parameters {
  real thr;
  real<lower=0, upper=0.5> guess;
  real<lower=0, upper=0.5> lapse;
}
model {
  thr ~ normal(0, 1);
  guess ~ beta(2, 10);
  lapse ~ beta(2, 10);
  for (l in 1:nlev)
    yes[l] ~ binomial(shown[l], p_yes(level[l], thr, guess, lapse));
}
