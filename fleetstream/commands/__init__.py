"""One module for each `fleetstream` command."""
