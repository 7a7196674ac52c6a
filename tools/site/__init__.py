"""The site: Sphinx's settings, and the pages that are made from the stored notebooks."""
