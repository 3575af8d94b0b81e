// unobserved components: pi_t = trend_t + e_t
data {
  int<lower=2> T;
  vector[T] infl;
}
parameters {
  vector[T] trend;
  real<lower=0> sig_eta;
  real<lower=0> sig_e;
}
model {
  sig_eta ~ normal(0, 0.08);
  sig_e ~ student_t(4, 0, 2);
  trend[1] ~ normal(2, 2);
  trend[2:T] ~ normal(trend[1:(T - 1)], sig_eta);
  infl ~ normal(trend, sig_e);
}
generated quantities {
  real next_q = normal_rng(normal_rng(trend[T], sig_eta), sig_e);
  real snr = square(sig_eta / sig_e);
}
