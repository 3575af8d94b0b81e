data {
  int<lower=0> cases;
  array[cases] int<lower=0, upper=1> reversed;
  vector[cases] panel_ideology;
  vector[cases] govt_brief;
}
parameters {
  real cons;
  real b_ideology;
  real b_brief;
}
model {
  reversed ~ bernoulli_logit(cons + b_ideology * panel_ideology + b_brief * govt_brief);
}
generated quantities {
  real OR_ideology = exp(b_ideology);
}
