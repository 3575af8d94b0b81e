"""Speed and accuracy on real Stan models, from a posteriordb checkout."""
