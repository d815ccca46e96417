"""What every layer shares: errors, limits, and the wording of users' text and of numbers."""
