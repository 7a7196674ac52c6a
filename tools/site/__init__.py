"""The stored notebooks and the docs as linked HTML, with the scorecard as the front page."""
