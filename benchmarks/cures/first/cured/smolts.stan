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
  vector[nyrs] z;
}
transformed parameters {
  vector[nyrs] logR;
  logR[1] = logRbar + sqrt(procVar / (1 - rho^2)) * z[1];
  for (t in 2:nyrs)
    logR[t] = logRbar + rho * (logR[t-1] - logRbar) + sqrt(procVar) * z[t];
}
model {
  logRbar ~ normal(2, 2);
  rho ~ normal(0, 0.35);
  procVar ~ gamma(0.5, 4);
  z ~ std_normal();
  caught ~ poisson_log(logR + log(effort));
}
