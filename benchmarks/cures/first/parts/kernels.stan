  // exponential covariance along a line
  matrix cov_line(array[] real s, real amp, real range) {
    int n = size(s);
    matrix[n, n] C;
    for (i in 1:n) {
      C[i, i] = square(amp) * 1.0001;
      for (j in (i + 1):n) {
        C[i, j] = square(amp) * exp(-abs(s[i] - s[j]) / range);
        C[j, i] = C[i, j];
      }
    }
    return C;
  }
