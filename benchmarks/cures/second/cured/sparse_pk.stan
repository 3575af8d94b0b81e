functions {
  real conc_iv(real dose, real CL, real V, real t) {
    return dose / V * exp(-CL / V * t);
  }
}
data {
  int nObs;
  int nSubj;
  array[nObs] int ID;
  array[nObs] real TIME;
  array[nObs] real<lower=0> DV;
  real AMT;
}
parameters {
  real<lower=0> TVCL;
  real<lower=0> V;
  real<lower=0, upper=0.6> omega;
  real<lower=0> sigma;
  vector[nSubj] eta;
}
transformed parameters {
  vector[nSubj] CL = TVCL * exp(omega * eta);
}
model {
  TVCL ~ lognormal(log(4), 0.2);
  V ~ lognormal(log(30), 0.4);
  omega ~ normal(0, 0.3);
  sigma ~ lognormal(log(0.3), 0.3);
  eta ~ std_normal();
  for (k in 1:nObs)
    DV[k] ~ lognormal(log(conc_iv(AMT, CL[ID[k]], V, TIME[k])), sigma);
}
generated quantities {
  real halfLife = log(2) * V / TVCL;
}
