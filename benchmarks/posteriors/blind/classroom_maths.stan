// after stan_lmer(score ~ pretest + meals + tutoring + (1 | school/class))
data {
  int<lower=0> N;
  int<lower=0> K;
  matrix[N, K] X;
  vector[N] y;
  int<lower=1> n_class;
  int<lower=1> n_school;
  array[N] int<lower=1, upper=n_class> class_id;
  array[N] int<lower=1, upper=n_school> school_id;
  vector<lower=0>[K] prior_scale;
}
parameters {
  real gamma;
  vector[K] z_beta;
  vector[n_class] z_class;
  vector[n_school] z_school;
  vector<lower=0>[2] tau;
  real<lower=0> aux_unscaled;
}
transformed parameters {
  real aux = sd(y) * aux_unscaled;
  vector[K] beta = z_beta .* prior_scale;
  vector[2] theta_L = tau * aux;
  vector[n_class] b_class = theta_L[1] * z_class;
  vector[n_school] b_school = theta_L[2] * z_school;
}
model {
  vector[N] eta = gamma + X * beta + b_class[class_id] + b_school[school_id];
  target += normal_lpdf(y | eta, aux);
  target += normal_lpdf(gamma | mean(y), 2.5 * sd(y));
  target += normal_lpdf(z_beta | 0, 1);
  target += normal_lpdf(z_class | 0, 1);
  target += normal_lpdf(z_school | 0, 1);
  target += gamma_lpdf(tau | 1, 1);
  target += exponential_lpdf(aux_unscaled | 1);
}
