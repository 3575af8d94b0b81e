data {
  int W;                 // weeks
  int P;                 // polls
  array[P] int week;
  array[P] int asked;
  array[P] int approve;
}
parameters {
  vector[W] mood;
  real<lower=0> drift;
}
model {
  drift ~ normal(0, 0.05);
  mood[1] ~ normal(0, 1);
  mood[2:W] ~ normal(mood[1:(W - 1)], drift);
  approve ~ binomial_logit(asked, mood[week]);
}
generated quantities {
  real now = 100 * inv_logit(mood[W]);
}
