"""Rank-normalised R-hat and ESS (Vehtari et al. 2021), of finite draws with a row a chain.

The figures are those of arviz-stats. They come sooner because one sort serves every ranking, and
because only the lags that Geyer's sum reaches are computed.
"""
