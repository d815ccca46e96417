"""The impulse response between two signals, fitted to the whole recording and then put to the test.

`estimate.estimate_response` is the entry point. Every step passes over the signals in chunks, so time grows with
their length and memory does not.
"""
