data{
    vector[32] G;
    array[32] int wet;
    array[32] int troop;
}
parameters{
    matrix[2,8] z;
    real a;
    real b;
    vector<lower=0>[2] sigma_troop;
    real<lower=0> sigma;
    cholesky_factor_corr[2] L;
}
transformed parameters{
    matrix[2,8] v = diag_pre_multiply(sigma_troop, L) * z;
    vector[8] a_troop = a + v[1]';
    vector[8] b_troop = b + v[2]';
}
model{
    vector[32] mu;
    L ~ lkj_corr_cholesky( 2 );
    sigma ~ exponential( 1 );
    sigma_troop ~ exponential( 2 );
    b ~ normal( 0 , 0.5 );
    a ~ normal( 0 , 1 );
    to_vector(z) ~ std_normal();
    for ( i in 1:32 ) {
        mu[i] = a_troop[troop[i]] + b_troop[troop[i]] * wet[i];
    }
    G ~ normal( mu , sigma );
}
generated quantities{
    matrix[2,2] Rho = multiply_lower_tri_self_transpose(L);
}
