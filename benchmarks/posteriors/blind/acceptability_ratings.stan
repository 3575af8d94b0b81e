data {
  int N;
  int n_rater;
  int n_sent;
  array[N] int<lower=1, upper=5> rating;
  array[N] int rater;
  array[N] int sent;
  vector[N] island;
}
parameters {
  ordered[4] cutpoints;
  real bI;
  vector[n_rater] z_rater;
  vector[n_sent] z_sent;
  real<lower=0> sigma_rater;
  real<lower=0> sigma_sent;
}
model {
  vector[N] phi;
  sigma_sent ~ exponential(1);
  sigma_rater ~ exponential(1);
  z_sent ~ normal(0, 1);
  z_rater ~ normal(0, 1);
  bI ~ normal(0, 1);
  cutpoints ~ normal(0, 2);
  for (i in 1:N) {
    phi[i] = z_rater[rater[i]] * sigma_rater + z_sent[sent[i]] * sigma_sent + bI * island[i];
  }
  for (i in 1:N) rating[i] ~ ordered_logistic(phi[i], cutpoints);
}
