data{
    array[12] int invited;
    array[12] int screened;
    array[12] int region;
}
parameters{
    vector[12] z;
    real a_bar;
    real<lower=0> sigma;
}
model{
    vector[12] p;
    sigma ~ exponential( 1 );
    a_bar ~ normal( 0 , 1.5 );
    z ~ normal( 0 , 1 );
    for ( i in 1:12 ) {
        p[i] = a_bar + z[region[i]] * sigma;
        p[i] = inv_logit(p[i]);
    }
    screened ~ binomial( invited , p );
}
generated quantities{
    vector[12] a;
    a = a_bar + z * sigma;
}
