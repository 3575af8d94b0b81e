/* Soil organic carbon (kg / m2), cores in plots in sites */
data {
#include parts/cores_data.stan
}
parameters {
  real grand_c;
  real b_std;
  vector[Nsite] z_site;
  vector[Nplot] z_plot;
  real<lower=0> s_site;
  real<lower=0> s_plot;
  real<lower=0> s_core;
}
transformed parameters {
  real b_elev = b_std / sd(elev_m);
  real grand = grand_c - b_elev * mean(elev_m);
  vector[Nsite] site_mean = grand + s_site * z_site;
  vector[Nplot] plot_mean = site_mean[site_of] + s_plot * z_plot;
}
model {
  grand ~ normal(0, 100);
  b_elev ~ normal(0, 1);
  s_site ~ exponential(1);
  s_plot ~ exponential(1);
  s_core ~ exponential(1);
  z_site ~ std_normal();
  z_plot ~ std_normal();
  soc ~ normal(plot_mean[plot_of] + b_elev * elev_m, s_core);
}
