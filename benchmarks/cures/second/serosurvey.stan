// risk difference, identity link
data {
  int<lower=1> villages;
  array[villages] int tested;
  array[villages] int positive;
  vector<lower=0, upper=1>[villages] nets;
}
parameters {
  real<lower=0, upper=1> p0;
  real<lower=-1, upper=1> rd;
}
model {
  p0 ~ beta(1, 4);
  rd ~ normal(0, 0.25);
  for (v in 1:villages) {
    real risk = p0 + rd * nets[v];
    positive[v] ~ binomial(tested[v], risk);
  }
}
generated quantities {
  real rr = (p0 + rd) / p0;
}
