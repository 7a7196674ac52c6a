"""One scikit-learn selector per method, on a shared base."""
