data {
  int<lower=1> N;
  int<lower=1> U;
  array[N] int<lower=1, upper=U> unit;
  array[N] int<lower=0> falls;
  vector[N] log_beddays;
  vector[N] alarm;
}
parameters {
  real alpha;
  real b_alarm;
  real<lower=0> v_unit;
  vector[U] z;
}
transformed parameters {
  vector[U] re = sqrt(v_unit) * z;
}
model {
  vector[N] eta = log_beddays + alpha + b_alarm * alarm + re[unit];
  alpha ~ normal(0, 2);
  v_unit ~ gamma(0.5, 5);
  z ~ std_normal();
  b_alarm ~ normal(0, 1.5);
  falls ~ poisson_log(eta);
}
