data {
	int n;
	int nlot;
	array[n] int lot;
	array[n] real degC;
	array[n] real oxide;	// nm
}
parameters {
	real c0; real c1;
	array[nlot] real e;
	real<lower=0> var_lot;
	real<lower=0> var_meas;
}
model {
	c0 ~ normal(0, 1000);
	c1 ~ normal(0, 2);
	var_lot ~ inv_gamma(1, 4);
	var_meas ~ inv_gamma(1, 0.05);
	for (l in 1:nlot) e[l] ~ normal(0, 1);
	for (i in 1:n)
		oxide[i] ~ normal(c0 + sqrt(var_lot)*e[lot[i]] + c1*degC[i], sqrt(var_meas));
}
