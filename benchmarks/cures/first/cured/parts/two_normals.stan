real blend_lpdf(real y, real w, vector m, vector s) {
  return log_sum_exp(log(w) + normal_lpdf(y | m[1], s[1]),
                     log1m(w) + normal_lpdf(y | m[2], s[2]));
}
