"""What the Hamiltonian samplers share: leapfrog steps, and their words and drawing."""
