"""One module for each `vte` command. Heavy imports stay inside the functions, so that the command starts fast."""
