data {
  int<lower=2> T;
  vector[T] ret;          // daily, per cent
  real<lower=0> h_init;
}
parameters {
  real<lower=0> w;
  real<lower=0, upper=1> a;
  real<lower=0, upper=1 - a> b;
}
model {
  vector[T] h;
  h[1] = h_init;
  for (t in 2:T) h[t] = w + a * square(ret[t-1]) + b * h[t-1];
  w ~ normal(0, 0.5);
  ret ~ normal(0, sqrt(h));
}
