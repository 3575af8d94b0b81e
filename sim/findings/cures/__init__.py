"""Diagnosis by experiment: rewrite the model, check the rewrite, and try it as Stan would."""
