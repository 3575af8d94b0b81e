"""Reading and writing files of draws and tables."""
