"""The files of a result, and the folder that holds them."""
