functions {
  real ar1_lpdf(vector x, real m, real rho, real v) {
    real lp = normal_lpdf(x[1] | m, sqrt(v / (1 - rho^2)));
    for (t in 2:num_elements(x))
      lp += normal_lpdf(x[t] | m + rho * (x[t-1] - m), sqrt(v));
    return lp;
  }
}
data {
  int<lower=2> nyrs;
  array[nyrs] int<lower=0> caught;
  vector<lower=0>[nyrs] effort;     // trap weeks
}
parameters {
  real logRbar;
  real<lower=-1, upper=1> rho;
  real<lower=0> procVar;
  vector[nyrs] logR;
}
model {
  logRbar ~ normal(2, 2);
  rho ~ normal(0, 0.35);
  procVar ~ gamma(0.5, 4);
  logR ~ ar1(logRbar, rho, procVar);
  caught ~ poisson_log(logR + log(effort));
}
