"""Gives chunks of work to threads, processes or a cluster, with checkpoints and users' plug-ins."""
