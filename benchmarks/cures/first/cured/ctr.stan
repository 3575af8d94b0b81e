data {
  int<lower=0> n_campaigns;
  array[n_campaigns] int<lower=0> impressions, clicks;
}
parameters {
  real loc;
  real<lower=0> spread;
  vector[n_campaigns] logit_ctr;
}
model {
  loc ~ normal(-3, 2);
  spread ~ student_t(4, 0, 1);
  logit_ctr ~ normal(loc, spread);
  clicks ~ binomial_logit(impressions, logit_ctr);
}
generated quantities {
  real next_campaign = inv_logit(normal_rng(loc, spread));
}
