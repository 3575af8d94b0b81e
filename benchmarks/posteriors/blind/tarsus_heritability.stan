// animal model; A is the additive relationship matrix from the pedigree
data {
  int<lower=1> N;
  int<lower=1> J;
  matrix[N, J] X;
  vector[N] Y;
  matrix[N, N] A;
}
transformed data {
  matrix[N, N] LA = cholesky_decompose(A);
}
parameters {
  vector[N] a_decompose;
  vector[J] b;
  real<lower=0> sigma_A;
  real<lower=0> sigma_R;
}
model {
  vector[N] a = sigma_A * (LA * a_decompose);
  a_decompose ~ normal(0, 1);
  b ~ normal(0, 2);
  sigma_A ~ student_t(4, 0, 1);
  sigma_R ~ student_t(4, 0, 1);
  Y ~ normal(X * b + a, sigma_R);
}
generated quantities {
  real h2 = square(sigma_A) / (square(sigma_A) + square(sigma_R));
}
