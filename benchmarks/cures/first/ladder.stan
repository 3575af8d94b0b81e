// squash club ladder, first try
data {
  int players;
  int games;
  array[games, 2] int who;
  array[games] int first_won;
}
parameters {
  vector[players] skill;
}
model {
  first_won ~ bernoulli_logit(skill[who[, 1]] - skill[who[, 2]]);
}
generated quantities {
  real p_1_beats_2 = inv_logit(skill[1] - skill[2]);
}
