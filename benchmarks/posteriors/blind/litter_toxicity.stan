data {
  int<lower=0> I;
  array[I] int<lower=0> n;   // pups per litter
  array[I] int<lower=0> r;   // malformed
  vector[I] dose;
}
parameters {
  real alpha0;
  real alpha1;
  real<lower=0, upper=10> sigma;
  vector[I] b;
}
model {
  alpha0 ~ normal(0, 100);
  alpha1 ~ normal(0, 100);
  for (i in 1:I) {
    b[i] ~ normal(0, sigma);
    r[i] ~ binomial(n[i], inv_logit(alpha0 + alpha1 * dose[i] + b[i]));
  }
}
