data {
  int<lower=0> guests;
  array[guests] int<lower=0, upper=1> ill;
  vector[guests] age_z;
  vector[guests] ate_mousse;
}
parameters {
  real b0;
  real b_age;
  real b_mousse;
}
model {
  b_mousse ~ normal(0, 2.5);
  ill ~ bernoulli_logit(b0 + b_age * age_z + b_mousse * ate_mousse);
}
generated quantities {
  real OR_age = exp(b_age);
}
