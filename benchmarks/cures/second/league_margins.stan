data {
  int teams; int games;
  array[games] int home; array[games] int away;
  vector[games] margin;
}
parameters {
  vector[teams] rating;
  real hfa;
  real<lower=0> sd_game;
}
model {
  rating ~ normal(0, 5);
  sd_game ~ normal(10, 5);
  margin ~ normal(hfa + rating[home] - rating[away], sd_game);
}
