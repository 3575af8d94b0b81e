data {
  int<lower=1> n;
  vector<lower=0>[n] S;   // substrate, mM
  vector[n] v;            // initial rate
}
parameters {
  real<lower=0> Vmax;
  real<lower=0> Km;
  real<lower=0> sd_v;
}
transformed parameters {
  real pKm = -log10(Km);
}
model {
  pKm ~ normal(-0.4, 0.4);     // from the related isoform
  Vmax ~ normal(10, 5);
  sd_v ~ exponential(1);
  v ~ normal(Vmax * S ./ (Km + S), sd_v);
}
