// offspring on mid-parent regression, wing length
data {
  int<lower=0> Nfam;
  array[Nfam] real midparent;
  array[Nfam] real offspring;
}
parameters {
  real alpha;
  real h2;
  real<lower=0> tau_e;
}
model {
  // Priors
  alpha ~ normal(0, 31.6);
  h2 ~ uniform(0, 1);
  tau_e ~ gamma(0.001, 0.001);

  // Likelihood
  for (f in 1:Nfam)
    offspring[f] ~ normal(alpha + h2 * midparent[f], pow(tau_e, -0.5));
}
