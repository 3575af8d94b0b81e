data {
  int<lower=1> runs;
  int<lower=1> n_surface;
  array[runs] int<lower=1, upper=n_surface> surface;
  vector[runs] wind;
  vector[runs] secs;
}
parameters {
  vector[n_surface] base;
  real b_wind;
  real<lower=0> noise;
}
model {
  b_wind ~ normal(0, 0.2);
  noise ~ exponential(2);
  for (r in 1:runs)
    target += normal_lpdf(secs[r] | base[surface[r]] + b_wind * wind[r], noise);
}
