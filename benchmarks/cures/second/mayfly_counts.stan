/* kick samples within reaches within catchments */
data {
  int nSample;
  int nReach;
  int nCatch;
  array[nSample] int reach;
  array[nReach] int catchOfReach;
  vector[nSample] elev;
  array[nSample] int nymphs;
}
parameters {
  real grand;
  real bElev;
  vector[nCatch] aCatch;
  vector[nReach] aReach;
  real<lower=0> sdCatch;
  real<lower=0> sdReach;
}
model {
  vector[nSample] lambda;
  grand ~ normal(0, 5);
  bElev ~ normal(0, 1);
  sdCatch ~ normal(0, 0.3);
  sdReach ~ normal(0, 0.3);
  aCatch ~ normal(grand, sdCatch);
  for (j in 1:nReach)
    aReach[j] ~ normal(aCatch[catchOfReach[j]], sdReach);
  for (i in 1:nSample)
    lambda[i] = exp(aReach[reach[i]] + bElev * elev[i]);
  nymphs ~ poisson(lambda);
}
