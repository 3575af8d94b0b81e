  // damped random walk covariance
  matrix drw_cov(vector t, real amp, real tscale) {
    int n = num_elements(t);
    matrix[n, n] C;
    for (i in 1:n)
      for (j in 1:n)
        C[i, j] = square(amp) * exp(-abs(t[i] - t[j]) / tscale);
    return C;
  }
