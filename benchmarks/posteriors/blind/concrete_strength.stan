data {
  int<lower=1> n_cubes;
  int<lower=1> n_batches;
  array[n_cubes] int<lower=1, upper=n_batches> batch;
  vector[n_cubes] wc_dev;  // water/cement ratio less its target
  vector[n_cubes] mpa;
}
parameters {
  real f_mean;
  real slope;
  real<lower=0> s_between;
  real<lower=0> s_within;
  real<lower=1> nu;
  vector[n_batches] eta;
}
transformed parameters {
  vector[n_batches] f_batch = f_mean + s_between * eta;
}
model {
  f_mean ~ normal(40, 10);
  slope ~ normal(0, 100);
  s_between ~ normal(0, 5);
  s_within ~ normal(0, 5);
  nu ~ gamma(2, 0.1);
  eta ~ std_normal();
  mpa ~ student_t(nu, f_batch[batch] + slope * wc_dev, s_within);
}
generated quantities {
  vector[n_cubes] log_lik;
  for (i in 1:n_cubes)
    log_lik[i] = student_t_lpdf(mpa[i] | nu, f_batch[batch[i]] + slope * wc_dev[i], s_within);
}
