data{
    array[112] int shared;
    array[112] int cond;
    array[112] int troop;
}
parameters{
     vector[14] a;
     real a_bar;
     vector[2] b;
     real<lower=0> sigma_a;
}
model{
     vector[112] p;
    sigma_a ~ exponential( 1 );
    b ~ normal( 0 , 10 );
    a_bar ~ normal( 0 , 10 );
    a ~ normal( a_bar , sigma_a );
    for ( i in 1:112 ) {
        p[i] = a[troop[i]] + b[cond[i]];
        p[i] = inv_logit(p[i]);
    }
    shared ~ binomial( 1 , p );
}
