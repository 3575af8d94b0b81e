data {
  int<lower=0> N;
  int<lower=0> D;
  matrix[N, D] x;   // 1, score, income, debt ratio
  array[N] int<lower=0, upper=1> y;
}
parameters {
  vector[D] w;
}
model {
  target += student_t_lupdf(w | 7, 0, 10);
  target += bernoulli_logit_lupmf(y | x * w);
}
generated quantities {
  real mean_risk = mean(inv_logit(x * w));
}
