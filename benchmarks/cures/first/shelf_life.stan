data {
  int<lower=1> vials;
  vector[vials] month;
  vector[vials] potency;   // fraction of label claim
}

parameters {
  real<lower=0> initial;
  real<lower=0> lifetime;
  real<lower=0> assay_sd;
}

model {
  initial ~ normal(1, 0.1);
  assay_sd ~ normal(0, 0.05);
  potency ~ normal(initial * exp(-month / lifetime), assay_sd);
}
