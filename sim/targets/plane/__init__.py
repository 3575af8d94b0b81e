"""What works only in one or two dimensions: peaks, quadrature and fitted envelopes.

A formula's truth is found in three steps.

1. 40,000 probes at many scales, and hill-climbing from the best, find the peaks. The formula's
   parts add landmarks, which lead to each component of a mixture, however narrow and far.
2. Each parameter's marginal is integrated out to ±10⁸, on panels with edges through those points.
   A panel is quartered until its error under Boole's rule is below 3·10⁻⁷ of the mass.
3. At each node the other parameter is integrated out in the same way, on panels of its own.

There is no truth unless all of these hold:

- The formula matches mpmath at typical points, and where it stops giving numbers.
- Each marginal falls faster than 1/distance toward infinity, and rises more slowly than that
  toward each edge and pole, however far below the peak.
- Both orders of integration find the same mass, within 3·10⁻⁴.
- Out to 10¹⁴ the density falls fast enough along 16 rays, with no mass at a landmark beyond 10⁸.

One parameter has none unless Gauss's rule on the same panels finds that mass too, and under 10⁻³
of it lies beyond 10⁸/16. The robots use one grid of such panels, checked against Gauss's rule.
"""
