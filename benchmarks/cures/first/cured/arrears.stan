data {
  int<lower=0> N;
  int<lower=0> D;
  matrix[N, D] x;   // 1, score, income, debt ratio
  array[N] int<lower=0, upper=1> y;
}
transformed data {
  matrix[D, D] A = diag_matrix(rep_vector(1, D));
  for (d in 2:D) {
    A[d, d] = 1 / sd(x[, d]);
    A[1, d] = -mean(x[, d]) / sd(x[, d]);
  }
}
parameters {
  vector[D] v;
}
transformed parameters {
  vector[D] w = A * v;
}
model {
  target += student_t_lupdf(w | 7, 0, 10);
  target += bernoulli_logit_lupmf(y | x * w);
}
generated quantities {
  real mean_risk = mean(inv_logit(x * w));
}
