"""What is sampled and studied: targets, their truth, runs and studies."""
