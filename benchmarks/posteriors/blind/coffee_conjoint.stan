data {
  int<lower=1> R;  // respondents
  int<lower=1> T;  // tasks in all
  int<lower=2> A;  // alternatives
  int<lower=1> P;  // attributes
  array[T] int<lower=1, upper=R> resp;
  array[T] matrix[A, P] X;
  array[T] int<lower=1, upper=A> choice;
}
parameters {
  vector[P] mu;
  vector<lower=0>[P] tau;
  cholesky_factor_corr[P] L_Omega;
  matrix[P, R] z;
}
transformed parameters {
  matrix[P, R] partworth = rep_matrix(mu, R) + diag_pre_multiply(tau, L_Omega) * z;
}
model {
  mu ~ normal(0, 2);
  tau ~ normal(0, 1.5);
  L_Omega ~ lkj_corr_cholesky(2);
  to_vector(z) ~ std_normal();
  for (t in 1:T)
    choice[t] ~ categorical_logit(X[t] * col(partworth, resp[t]));
}
