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
  real mid;
  real bs;
  vector[nCatch] zC;
  vector[nReach] zR;
  real<lower=0> sdCatch;
  real<lower=0> sdReach;
}
transformed parameters {
  real bElev = bs / sd(elev);
  real grand = mid - bElev * mean(elev);
  vector[nCatch] aCatch = grand + sdCatch * zC;
  vector[nReach] aReach = aCatch[catchOfReach] + sdReach * zR;
}
model {
  vector[nSample] lambda;
  grand ~ normal(0, 5);
  bElev ~ normal(0, 1);
  sdCatch ~ normal(0, 0.3);
  sdReach ~ normal(0, 0.3);
  zC ~ std_normal();
  zR ~ std_normal();
  for (i in 1:nSample)
    lambda[i] = exp(aReach[reach[i]] + bElev * elev[i]);
  nymphs ~ poisson(lambda);
}
