"""TileLayout from Python. Nothing here is public yet."""
