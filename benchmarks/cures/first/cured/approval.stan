data {
  int W;                 // weeks
  int P;                 // polls
  array[P] int week;
  array[P] int asked;
  array[P] int approve;
}
parameters {
  real level;
  vector[W - 1] z;
  real<lower=0> drift;
}
transformed parameters {
  vector[W] mood = cumulative_sum(append_row(0, drift * z));
  mood = mood - mean(mood) + level;
}
model {
  drift ~ normal(0, 0.05);
  mood[1] ~ normal(0, 1);
  z ~ std_normal();
  approve ~ binomial_logit(asked, mood[week]);
}
generated quantities {
  real now = 100 * inv_logit(mood[W]);
}
