functions {
  real life_ll(vector t, vector failed, vector log_eta, real k) {
    vector[rows(t)] u = k * (log(t) - log_eta);
    return dot_product(failed, log(k) - log(t) + u) - sum(exp(u));
  }
}
data {
  int<lower=1> n;
  vector<lower=0>[n] hours;
  vector<lower=0, upper=1>[n] failed;   // 0 = still running at end of test
  vector[n] rpm;
}
parameters {
  real<offset=log(mean(hours))> mid;
  real g_std;
  real g_load;
  real<lower=0> shape;
}
transformed parameters {
  real g_rpm = g_std / sd(rpm);
  real g0 = mid - g_rpm * mean(rpm);
}
model {
  g_load ~ normal(0, 1);
  g0 ~ normal(0, 20);
  g_rpm ~ normal(0, 0.5);
  shape ~ gamma(3, 1.5);
  target += life_ll(hours, failed, g0 + g_rpm * rpm, shape);
}
