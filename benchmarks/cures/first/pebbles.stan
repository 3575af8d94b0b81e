functions {
#include "parts/two_normals.stan"
}
data {
  int<lower=1> n;
  array[n] real phi_size;    // grain size, phi units
}
parameters {
  real<lower=0, upper=1> share;
  vector[2] centre;
  vector<lower=0>[2] sorting;
}
model {
  share ~ beta(3, 3);
  centre ~ normal(0, 3);
  sorting ~ lognormal(-0.5, 0.5);
  for (g in phi_size) g ~ blend(share, centre, sorting);
}
