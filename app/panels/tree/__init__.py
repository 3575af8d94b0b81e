"""The inside of one transition: a tree for NUTS, a chain of steps for HMC, a slice otherwise."""
