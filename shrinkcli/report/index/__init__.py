"""The one page that sums up a folder of results, and the same summary for the terminal."""
