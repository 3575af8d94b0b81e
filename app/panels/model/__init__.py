"""A model's source, coloured and editable, with its errors at their line."""
