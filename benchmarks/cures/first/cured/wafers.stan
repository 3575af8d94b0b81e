data {
	int n;
	int nlot;
	array[n] int lot;
	array[n] real degC;
	array[n] real oxide;	// nm
}
transformed data {
	real Tbar = mean(degC);
}
parameters {
	real mid; real c1;
	array[nlot] real level;
	real<lower=0> var_lot;
	real<lower=0> var_meas;
}
transformed parameters {
	real c0 = mid - c1*Tbar;
	array[nlot] real e;
	for (l in 1:nlot) e[l] = (level[l] - mid) / sqrt(var_lot);
}
model {
	c0 ~ normal(0, 1000);
	c1 ~ normal(0, 2);
	var_lot ~ inv_gamma(1, 4);
	var_meas ~ inv_gamma(1, 0.05);
	level ~ normal(mid, sqrt(var_lot));
	for (i in 1:n)
		oxide[i] ~ normal(level[lot[i]] + c1*(degC[i] - Tbar), sqrt(var_meas));
}
