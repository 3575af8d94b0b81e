/* Soil organic carbon (kg / m2), cores in plots in sites */
data {
#include parts/cores_data.stan
}
parameters {
  real grand;
  real b_elev;
  vector[Nsite] site_mean;
  vector[Nplot] plot_mean;
  real<lower=0> s_site;
  real<lower=0> s_plot;
  real<lower=0> s_core;
}
model {
  grand ~ normal(0, 100);
  b_elev ~ normal(0, 1);
  s_site ~ exponential(1);
  s_plot ~ exponential(1);
  s_core ~ exponential(1);
  site_mean ~ normal(grand, s_site);
  for (j in 1:Nplot)
    plot_mean[j] ~ normal(site_mean[site_of[j]], s_plot);
  soc ~ normal(plot_mean[plot_of] + b_elev * elev_m, s_core);
}
