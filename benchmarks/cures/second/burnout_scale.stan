data {
  int<lower=1> N;
  int<lower=1> P;
  array[N] vector[P] Y;   // standardised subscales
}
parameters {
  vector[P] lambda;
  vector<lower=0>[P] psi;
}
model {
  matrix[P, P] Sigma = lambda * lambda' + diag_matrix(square(psi));
  lambda ~ normal(0, 1);
  psi ~ lognormal(-0.5, 0.4);
  Y ~ multi_normal(rep_vector(0, P), Sigma);
}
generated quantities {
  real omega = square(sum(lambda)) / (square(sum(lambda)) + dot_self(psi));
}
