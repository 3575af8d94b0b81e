data {
  int N;
  int V;
  array[N] int variety;
  array[N] real yield;
}
parameters {
  real z;
  vector[V] cell;
  real<lower=0> tau;   // precision
}
transformed parameters {
  real m = sum(cell) / (V + 1) + 100 / sqrt(V + 1) * z;
  vector[V] a = cell - m;
}
model {
  m ~ normal(0, sqrt(1 / 1.0E-4));
  for (v in 1:V) { a[v] ~ normal(0, sqrt(1 / 1.0E-4)); }
  tau ~ gamma(0.001, 0.001);
  for (i in 1:N) {
    yield[i] ~ normal(m + a[variety[i]], 1 / sqrt(tau));
  }
}
generated quantities {
  real d21 = a[2] - a[1];
}
