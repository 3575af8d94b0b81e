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
  vector[U] re;
}
model {
  vector[N] eta = log_beddays + alpha + b_alarm * alarm + re[unit];
  alpha ~ normal(0, 2);
  v_unit ~ gamma(0.5, 5);
  re ~ normal(0, sqrt(v_unit));
  falls ~ poisson_log(eta);
}
