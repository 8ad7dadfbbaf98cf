"""Unusual behaviour, scored by a Markov chain over regions of the view."""
