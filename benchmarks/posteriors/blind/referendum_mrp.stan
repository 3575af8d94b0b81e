data {
  int<lower=0> N;
  array[N] int<lower=0, upper=1> support;
  vector[N] female;
  array[N] int<lower=1, upper=50> state;
  array[N] int<lower=1, upper=5> age;
  array[N] int<lower=1, upper=4> educ;
  array[N] int<lower=1, upper=4> eth;
  vector[50] past_vote;
}
parameters {
  real alpha;
  real b_female;
  real b_vote;
  real<lower=0> sigma_state;
  real<lower=0> sigma_age;
  real<lower=0> sigma_educ;
  real<lower=0> sigma_eth;
  vector<multiplier=sigma_state>[50] a_state;
  vector<multiplier=sigma_age>[5] a_age;
  vector<multiplier=sigma_educ>[4] a_educ;
  vector<multiplier=sigma_eth>[4] a_eth;
}
model {
  support ~ bernoulli_logit(alpha + b_female * female + b_vote * past_vote[state]
                            + a_state[state] + a_age[age] + a_educ[educ] + a_eth[eth]);
  a_state ~ normal(0, sigma_state);
  a_age ~ normal(0, sigma_age);
  a_educ ~ normal(0, sigma_educ);
  a_eth ~ normal(0, sigma_eth);
  alpha ~ normal(0, 2);
  b_female ~ normal(0, 1);
  b_vote ~ normal(0, 1);
  sigma_state ~ normal(0, 1);
  sigma_age ~ normal(0, 1);
  sigma_educ ~ normal(0, 1);
  sigma_eth ~ normal(0, 1);
}
