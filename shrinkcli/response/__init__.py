"""The impulse response between two signals (`estimate_response`), in chunks, so that memory stays bounded."""
