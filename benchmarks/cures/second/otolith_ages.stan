data {
  int<lower=1> K;
  int<lower=1> N;
  array[N] real len;   // standardised fork length
}
parameters {
  simplex[K] w;
  vector[K] mu;
  vector<lower=0>[K] sigma;
}
model {
  vector[K] lw = log(w);
  w ~ dirichlet(rep_vector(3, K));
  mu ~ normal(0, 2);
  sigma ~ lognormal(-1, 0.5);
  for (n in 1:N) {
    vector[K] lps = lw;
    for (k in 1:K) lps[k] += normal_lpdf(len[n] | mu[k], sigma[k]);
    target += log_sum_exp(lps);
  }
}
