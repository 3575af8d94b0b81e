"""A change of variables that takes the funnels out of a hierarchy, and how it is learnt."""
