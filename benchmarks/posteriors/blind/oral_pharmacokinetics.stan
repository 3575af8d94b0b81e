// one compartment, first-order absorption, single dose
data {
  int<lower=1> nObs;
  int<lower=1> nSubj;
  array[nObs] int<lower=1, upper=nSubj> id;
  vector<lower=0>[nObs] time;
  vector<lower=0>[nObs] cObs;
  real<lower=0> dose;
}
parameters {
  real<lower=0> CLhat;
  real<lower=0> Vhat;
  real<lower=0> kahat;
  vector<lower=0>[3] omega;
  real<lower=0> sigma;
  vector<lower=0>[nSubj] CL;
  vector<lower=0>[nSubj] V;
  vector<lower=0>[nSubj] ka_excess;  // ka - ke, to rule out flip-flop
}
transformed parameters {
  vector[nSubj] ka = CL ./ V + ka_excess;
}
model {
  vector[nObs] cHat;
  CLhat ~ lognormal(log(4), 0.5);
  Vhat ~ lognormal(log(35), 0.5);
  kahat ~ lognormal(log(1.5), 0.5);
  omega ~ normal(0, 0.5);
  sigma ~ normal(0, 0.5);
  CL ~ lognormal(log(CLhat), omega[1]);
  V ~ lognormal(log(Vhat), omega[2]);
  ka_excess ~ lognormal(log(kahat), omega[3]);
  for (i in 1:nObs) {
    int j = id[i];
    real ke = CL[j] / V[j];
    cHat[i] = dose * ka[j] / (V[j] * (ka[j] - ke)) * (exp(-ke * time[i]) - exp(-ka[j] * time[i]));
  }
  cObs ~ lognormal(log(cHat), sigma);
}
