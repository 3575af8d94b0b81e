"""The live diagnostic plots."""
