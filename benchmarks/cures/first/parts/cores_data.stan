  int<lower=1> Ncore;
  int<lower=1> Nplot;
  int<lower=1> Nsite;
  array[Ncore] int<lower=1, upper=Nplot> plot_of;
  array[Nplot] int<lower=1, upper=Nsite> site_of;
  vector[Ncore] elev_m;
  vector[Ncore] soc;
