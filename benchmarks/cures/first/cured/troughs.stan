// Steady-state infusion: Css = rate / CL
data{
    int<lower=1> nObs;
    int<lower=1> nSubjects;
    array[nObs] int<lower=1> ID;
    vector<lower=0>[nObs] RATE;
    vector<lower=0>[nObs] DV;
}

parameters{
    real<lower=0> TVCL;
    real<lower=0> omega;
    real<lower=0> sigma;
    vector[nSubjects] ETA;
}

transformed parameters{
    vector[nSubjects] CL = TVCL * exp(omega * ETA);
    vector[nObs] IPRED = RATE ./ CL[ID];
}

model{
    TVCL ~ lognormal(log(4), 0.5);
    omega ~ normal(0, 0.4);
    sigma ~ normal(0, 0.5);
    ETA ~ std_normal();
    DV ~ lognormal(log(IPRED), sigma);
}
