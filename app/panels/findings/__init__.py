"""The causes of what is wrong with the draws, and the evidence for each."""
