"""The warehouse job and the `vte` command."""
