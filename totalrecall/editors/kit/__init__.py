"""What the editors' modules are built from."""
