"""Claims, the evidence that they are judged on, and their verdicts over a sweep's readings."""
