// community occupancy model, from JAGS, with the latent state summed out
data {
  int<lower=1> nspec;
  int<lower=1> nsite;
  int<lower=1> nrep;
  array[nspec, nsite] int<lower=0, upper=nrep> y;
  vector[nsite] forest;
}
parameters {
  real mu_lpsi;
  real mu_beta;
  real mu_lp;
  real<lower=0> sd_lpsi;
  real<lower=0> sd_beta;
  real<lower=0> sd_lp;
  vector[nspec] lpsi;
  vector[nspec] beta;
  vector[nspec] lp;
}
model {
  mu_lpsi ~ normal(0, 1.5);
  mu_beta ~ normal(0, 1.5);
  mu_lp ~ normal(0, 1.5);
  sd_lpsi ~ normal(0, 2);
  sd_beta ~ normal(0, 2);
  sd_lp ~ normal(0, 2);
  lpsi ~ normal(mu_lpsi, sd_lpsi);
  beta ~ normal(mu_beta, sd_beta);
  lp ~ normal(mu_lp, sd_lp);
  for (k in 1:nspec) {
    for (i in 1:nsite) {
      real eta = lpsi[k] + beta[k] * forest[i];
      real present = log_inv_logit(eta) + binomial_logit_lpmf(y[k, i] | nrep, lp[k]);
      if (y[k, i] > 0)
        target += present;
      else
        target += log_sum_exp(present, log1m_inv_logit(eta));
    }
  }
}
