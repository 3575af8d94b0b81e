// residuals against the reference catalogue, with a background of mismatches
data {
  int<lower=1> Nstar;
  vector[Nstar] delta;    // mas
}
parameters {
  real<lower=-5, upper=5> zp;
  real<lower=0, upper=3> jitter;
  real<lower=0, upper=1> f_good;
}
model {
  f_good ~ beta(6, 2);
  for (i in 1:Nstar)
    target += log_mix(f_good, normal_lpdf(delta[i] | zp, jitter),
                              normal_lpdf(delta[i] | 0, 6));
}
