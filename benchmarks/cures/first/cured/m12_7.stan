data{
    array[112] int shared;
    array[112] int cond;
    array[112] int troop;
}
parameters{
     vector[14] z;
     real a_raw;
     vector[2] cell;
     real<lower=0> sigma_a;
}
transformed parameters{
     real a_bar = sum(cell) / 3 + 10 / sqrt(3) * a_raw;
     vector[2] b = cell - a_bar;
     vector[14] a = a_bar + sigma_a * z;
}
model{
     vector[112] p;
    sigma_a ~ exponential( 1 );
    b ~ normal( 0 , 10 );
    a_bar ~ normal( 0 , 10 );
    z ~ std_normal();
    for ( i in 1:112 ) {
        p[i] = a[troop[i]] + b[cond[i]];
        p[i] = inv_logit(p[i]);
    }
    shared ~ binomial( 1 , p );
}
