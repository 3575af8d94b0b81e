functions {
  real demand(real temp, real idle, real extra, real setpoint) {
    if (temp > setpoint) {
      return idle + extra;
    }
    return idle;
  }
}
data {
  int<lower=1> days;
  vector[days] dT;     // outdoor temperature minus 20 C
  vector[days] kW;
}
parameters {
  real idle;
  real<lower=0> extra;
  real setpoint;
  real<lower=0> resid;
}
model {
  target += normal_lpdf(idle | 3, 2) + normal_lpdf(extra | 2, 2);
  target += normal_lpdf(setpoint | 0, 2);
  target += exponential_lpdf(resid | 1);
  vector[days] fit;
  for (d in 1:days) fit[d] = demand(dT[d], idle, extra, setpoint);
  target += normal_lpdf(kW | fit, resid);
}
