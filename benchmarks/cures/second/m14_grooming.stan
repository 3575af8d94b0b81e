data{
    vector[32] G;
    array[32] int wet;
    array[32] int troop;
}
parameters{
    vector[8] b_troop;
    vector[8] a_troop;
    real a;
    real b;
    vector<lower=0>[2] sigma_troop;
    real<lower=0> sigma;
    corr_matrix[2] Rho;
}
model{
    vector[32] mu;
    Rho ~ lkj_corr( 2 );
    sigma ~ exponential( 1 );
    sigma_troop ~ exponential( 2 );
    b ~ normal( 0 , 0.5 );
    a ~ normal( 0 , 1 );
    {
    array[8] vector[2] YY;
    vector[2] MU;
    MU = [ a , b ]';
    for ( j in 1:8 ) YY[j] = [ a_troop[j] , b_troop[j] ]';
    YY ~ multi_normal( MU , quad_form_diag(Rho , sigma_troop) );
    }
    for ( i in 1:32 ) {
        mu[i] = a_troop[troop[i]] + b_troop[troop[i]] * wet[i];
    }
    G ~ normal( mu , sigma );
}
