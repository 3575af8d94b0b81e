// unobserved components: pi_t = trend_t + e_t
data {
  int<lower=2> T;
  vector[T] infl;
}
parameters {
  real t1;
  vector[T - 1] z;
  real<lower=0> sig_eta;
  real<lower=0> sig_e;
}
transformed parameters {
  vector[T] trend = cumulative_sum(append_row(t1, sig_eta * z));
}
model {
  sig_eta ~ normal(0, 0.08);
  sig_e ~ student_t(4, 0, 2);
  t1 ~ normal(2, 2);
  z ~ std_normal();
  infl ~ normal(trend, sig_e);
}
generated quantities {
  real next_q = normal_rng(normal_rng(trend[T], sig_eta), sig_e);
  real snr = square(sig_eta / sig_e);
}
