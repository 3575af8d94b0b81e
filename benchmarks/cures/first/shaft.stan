// bench calibration of the strain rig
data {
  int<lower=1> M;
  vector[M] load_kN;
  vector[M] volts;
}
parameters {
  real<lower=0> gain;         // V per mm
  real<lower=0> compliance;   // mm per kN
  real<lower=0> noise;
}
model {
  gain ~ lognormal(0, 1);
  compliance ~ lognormal(-1, 1);
  noise ~ exponential(10);
  volts ~ normal(gain * compliance * load_kN, noise);
}
