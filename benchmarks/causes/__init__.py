"""Small sick models, and how often a diagnosis names what is wrong with them."""
