"""Decoding, encoding, loudness and pictures of sound. Import the submodules directly."""
