// Hierarchical: seeds that sprout, in twelve
// trays. Each has its own rate, and the rates
// share one distribution, so a small tray borrows
// from the rest. The data are simulated.
data {
  int<lower=1> trays;
  array[trays] int<lower=0> sown;
  array[trays] int<lower=0> sprouted;
}
parameters {
  real mu;             // the typical log odds
  real<lower=0> tau;   // how much the trays differ
  vector[trays] z;
}
transformed parameters {
  vector[trays] rate = inv_logit(mu + tau * z);
}
model {
  mu ~ normal(0, 1.5);
  tau ~ normal(0, 1);
  z ~ std_normal();
  sprouted ~ binomial(sown, rate);
}
generated quantities {
  real next_rate = inv_logit(normal_rng(mu, tau));
}
