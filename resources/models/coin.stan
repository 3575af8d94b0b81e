// A coin: how likely are heads?
// The posterior is exactly beta(9, 5).
data {
  int<lower=0> tosses;
  int<lower=0, upper=tosses> heads;
}
parameters {
  real<lower=0, upper=1> p;
}
model {
  p ~ beta(2, 2);
  heads ~ binomial(tosses, p);
}
