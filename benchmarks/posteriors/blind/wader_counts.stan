data {
  int<lower=1> nobs;
  int<lower=1> nsite;
  int<lower=1> nyear;
  array[nobs] int<lower=0> count;
  array[nobs] int site;
  array[nobs] int year;
  vector[nobs] hours;
  vector[nsite] mudflat;
}
parameters {
  real a0;
  real trend;
  real b_mud;
  vector[nsite] site_raw;
  vector[nyear] year_raw;
  real<lower=0> sd_site;
  real<lower=0> sd_year;
  real<lower=0> phi;
}
transformed parameters {
  vector[nsite] a_site = a0 + b_mud * mudflat + sd_site * site_raw;
  vector[nyear] a_year;
  for (t in 1:nyear)
    a_year[t] = trend * (t - (nyear + 1) / 2.0) + sd_year * year_raw[t];
}
model {
  a0 ~ normal(0, 5);
  trend ~ normal(0, 0.2);
  b_mud ~ normal(0, 1);
  site_raw ~ normal(0, 1);
  year_raw ~ normal(0, 1);
  sd_site ~ student_t(3, 0, 1);
  sd_year ~ student_t(3, 0, 1);
  phi ~ gamma(2, 0.1);
  count ~ neg_binomial_2_log(log(hours) + a_site[site] + a_year[year], phi);
}
generated quantities {
  real pct_change = 100 * (exp(trend) - 1);
}
