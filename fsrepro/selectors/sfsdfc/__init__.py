"""SFSDFC: its distances, clustering and relevance."""

from fsrepro.selectors.sfsdfc.selector import SFSDFC
