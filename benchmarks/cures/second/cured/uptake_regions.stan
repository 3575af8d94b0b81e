data{
    array[12] int invited;
    array[12] int screened;
    array[12] int region;
}
parameters{
    vector[12] a;
    real a_bar;
    real<lower=0> sigma;
}
model{
    vector[12] p;
    sigma ~ exponential( 1 );
    a_bar ~ normal( 0 , 1.5 );
    a ~ normal( a_bar , sigma );
    for ( i in 1:12 ) {
        p[i] = a[region[i]];
        p[i] = inv_logit(p[i]);
    }
    screened ~ binomial( invited , p );
}
generated quantities{
    vector[12] z = (a - a_bar) / sigma;
}
