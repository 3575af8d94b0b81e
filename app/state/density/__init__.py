"""The numbers behind the density panel."""
