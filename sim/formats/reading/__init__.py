"""Opening other tools' fits: Stan CSV, ArviZ NetCDF, plain tables and arrays."""
