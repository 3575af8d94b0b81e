data {
  int<lower=0> N;
  array[N] real x;
  array[N] real Y;
}
transformed data {
  real xbar = mean(x);
}
parameters {
  real alpha;
  real beta;
  real<lower=0> sigma;
}
transformed parameters {
  real tau;
  tau = pow(sigma, -2);
}
model {
  alpha ~ normal(0, 100);
  beta ~ normal(0, 100);
  target += gamma_lpdf(tau | 2, 0.05);
  for (i in 1:N)
    Y[i] ~ normal(alpha + beta * (x[i] - xbar), sigma);
}
