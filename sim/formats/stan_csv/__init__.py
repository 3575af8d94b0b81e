"""Draws as CmdStan and RStan write them, with a file for each chain."""
