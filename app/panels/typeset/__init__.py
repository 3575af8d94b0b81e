"""Typeset mathematics among words. `samplers.markup` says how a text marks its formulas."""
