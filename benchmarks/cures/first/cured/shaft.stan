// bench calibration of the strain rig
data {
  int<lower=1> M;
  vector[M] load_kN;
  vector[M] volts;
}
parameters {
  real log_product;
  real log_ratio;
  real<lower=0> noise;
}
transformed parameters {
  real gain = exp((log_product + log_ratio) / 2);
  real compliance = exp((log_product - log_ratio) / 2);
}
model {
  log_product ~ normal(-1, sqrt(2));
  log_ratio ~ normal(1, sqrt(2));
  noise ~ exponential(10);
  volts ~ normal(gain * compliance * load_kN, noise);
}
