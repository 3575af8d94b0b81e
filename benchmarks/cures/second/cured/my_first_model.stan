data{
int N;
array[N] int claims;
array[N] real value; //house value in dollars
array[N] int coastal;
}
parameters{
real ac;
real bs;
real beta2;
}
transformed parameters{
real beta1=bs/sd(value);
real alpha=ac-beta1*mean(value);
}
model{
//priors
alpha~normal(0,10);
beta1~normal(0,10);
beta2~normal(0,10);
//likelihood
for(i in 1:N){
claims[i]~poisson(exp(alpha+beta1*value[i]+beta2*coastal[i]));
}}
